<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <property><name>yarn.resourcemanager.hostname</name><value>head.weft.test</value></property>
  <!-- A firewall needs a fixed port. -->
  <property><name>yarn.nodemanager.address</name><value>0.0.0.0:8041</value></property>
  <!-- YARN would wait 10 and 15 minutes. These are still longer than Weft's own timeouts, which therefore act first. -->
  <property><name>yarn.nm.liveness-monitor.expiry-interval-ms</name><value>40000</value></property>
  <property><name>yarn.am.liveness-monitor.expiry-interval-ms</name><value>40000</value></property>
  <!-- The rest suits a small machine that is shared. -->
  <property><name>yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage</name><value>100</value></property>
</configuration>
