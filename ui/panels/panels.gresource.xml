<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/warpline/Warpline/panels">
    <file>inspector.ui</file>
    <file>sheet.ui</file>
    <file>style.css</file>
  </gresource>
</gresources>
