<?xml version="1.0"?>
<!-- For the daemons' code that makes a configuration of its own. -->
<configuration>
  <property name="fs.AbstractFileSystem.file.impl" value="io.weft.local.NioLocalFs"/>
</configuration>
