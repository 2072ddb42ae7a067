<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-rdmarun">
    <comment>rdmascope run</comment>
    <sub-class-of type="text/plain"/>
    <icon name="rdmascope"/>
    <glob pattern="*.rdmarun"/>
  </mime-type>
</mime-info>
