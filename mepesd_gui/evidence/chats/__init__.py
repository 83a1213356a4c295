"""Chat exports, one kind a module. A new kind is one more line here."""

from mepesd_gui.evidence.chats import discord, telegram_html, telegram_json, whatsapp

FORMATS = (
    whatsapp.FORMAT,
    telegram_json.FORMAT,
    telegram_html.FORMAT,
    discord.FORMAT,
)
