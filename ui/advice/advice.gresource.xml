<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/warpline/Warpline/advice">
    <file>compare-page.ui</file>
    <file>findings-page.ui</file>
    <file>style.css</file>
    <file>time-page.ui</file>
    <file>whatif-view.ui</file>
  </gresource>
</gresources>
