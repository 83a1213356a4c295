"""The names of spans that more than one parser writes, or that the checks look for."""

XMP, PROFILE = "XMP", "the colour profile"
CREDENTIALS, PROMPT, DIAGRAM = "content credentials", "a generator's prompt or settings", "a diagram's source"
OWN_RECORDS = (CREDENTIALS, PROMPT, DIAGRAM)  # metadata with a content of its own
FRAME, GAIN_MAP, DEPTH_MAP = "an animation frame", "a gain map", "a depth map or matte"
PARTS_OF_THE_PICTURE = (FRAME, GAIN_MAP, DEPTH_MAP)
