<?xml version="1.0" encoding="UTF-8"?>
<!-- Trains a click model, and fails the workflow if it is poor. Put weft.jar in lib/ beside this file. -->
<workflow-app xmlns="uri:oozie:workflow:1.0" name="nightly-clicks">
  <start to="train"/>

  <action name="train" retry-max="2" retry-interval="1">
    <java>
      <resource-manager>${resourceManager}</resource-manager>
      <name-node>${nameNode}</name-node>
      <launcher>
        <!-- Weft needs Java 17, in the launcher too. -->
        <env>JAVA_HOME=${javaHome}</env>
      </launcher>
      <configuration>
        <!-- Under Kerberos Oozie gets tokens for these and their KMS. Add any other, after a comma. -->
        <property><name>mapreduce.job.hdfs-servers</name><value>${nameNode}</value></property>
        <property><name>weft.java-home</name><value>${javaHome}</value></property>
        <property><name>weft.name</name><value>clicks ${day}</value></property>
        <property><name>weft.workers</name><value>2:4</value></property>
      </configuration>
      <main-class>io.weft.boot.Main</main-class>
      <arg>submit</arg>
      <arg>--model=logistic</arg>
      <arg>--epochs=${epochs}</arg>
      <arg>--input=${folder}/train</arg>
      <arg>--validation=${folder}/validation</arg>
      <arg>--output=${folder}/models/${day}</arg>
      <capture-output/>
    </java>
    <ok to="check"/>
    <error to="failed"/>
  </action>

  <decision name="check">
    <switch>
      <case to="end">${wf:actionData('train')['auc'] ge 0.6}</case>
      <default to="poor"/>
    </switch>
  </decision>

  <kill name="poor">
    <message>The model's AUC is only ${wf:actionData('train')['auc']}.</message>
  </kill>
  <kill name="failed">
    <message>${wf:errorMessage('train')}</message>
  </kill>
  <end name="end"/>
</workflow-app>
