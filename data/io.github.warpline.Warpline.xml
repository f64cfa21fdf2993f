<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warpline-trace">
    <comment>Warpline trace</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="io.github.warpline.Warpline"/>
    <glob pattern="*.warp"/>
    <magic priority="70">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="WPLN"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-nvprof-profile">
    <comment>nvprof profile</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.nvvp"/>
    <glob pattern="*.nvprof"/>
  </mime-type>
</mime-info>
