<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/warpline/Warpline">
    <file>console.ui</file>
    <file>help.ui</file>
    <file>machine.ui</file>
    <file>session-dialog.ui</file>
    <file>shortcuts.ui</file>
    <file>sidebar.ui</file>
    <file>start-page.ui</file>
    <file>tab.ui</file>
    <file>window.ui</file>
    <file>style-opaque.css</file>
    <file>style.css</file>
  </gresource>
  <gresource prefix="/io/github/warpline/Warpline/icons/scalable/apps">
    <file>io.github.warpline.Warpline.svg</file>
  </gresource>
</gresources>
