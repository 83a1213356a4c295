<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mepesd-case">
    <comment>MEPESD case</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="mepesd"/>
    <glob pattern="*.mepesd"/>
  </mime-type>
</mime-info>
