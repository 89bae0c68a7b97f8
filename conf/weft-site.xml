<?xml version="1.0" encoding="UTF-8"?>
<!--
  Defaults for every job that bin/weft submits. Each option of submit is a key: weft. and its name.
  The command line overrides them. A weft-site.xml in HADOOP_CONF_DIR is read in place of this one.
-->
<configuration>
  <!--
  <property>
    <name>weft.worker-memory</name>
    <value>4g</value>
  </property>
  -->
</configuration>
