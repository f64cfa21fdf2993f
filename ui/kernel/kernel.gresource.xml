<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/warpline/Warpline/kernel">
    <file>collect-bar.ui</file>
    <file>kernel-view.ui</file>
    <file>source-panel.ui</file>
    <file>style.css</file>
  </gresource>
</gresources>
