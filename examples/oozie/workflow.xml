<?xml version="1.0" encoding="UTF-8"?>
<!--
  The nightly job of a click model. It goes on from yesterday's model, measures the two on the same rows, and scores
  with the better. An evaluation's folder stands for its better model, so the next night goes on from that one.
  Put weft.jar in lib/ beside this file.
-->
<workflow-app xmlns="uri:oozie:workflow:1.0" name="nightly-clicks">
  <global>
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
      <property><name>weft.workers</name><value>2:4</value></property>
    </configuration>
  </global>

  <start to="night"/>

  <decision name="night">
    <switch>
      <case to="train-first">${day eq firstDay}</case>
      <default to="train"/>
    </switch>
  </decision>

  <action name="train-first" retry-max="2" retry-interval="1">
    <java>
      <main-class>io.weft.boot.Main</main-class>
      <arg>submit</arg>
      <arg>--model=logistic</arg>
      <arg>--name=clicks ${day}</arg>
      <arg>--min-count=2</arg>
      <arg>--expire-after=30</arg>
      <arg>--epochs=${epochs}</arg>
      <arg>--input=${folder}/train/${day}</arg>
      <arg>--output=${folder}/models/${day}</arg>
      <capture-output/>
    </java>
    <ok to="evaluate-first"/>
    <error to="failed"/>
  </action>

  <action name="evaluate-first" retry-max="2" retry-interval="1">
    <java>
      <main-class>io.weft.boot.Main</main-class>
      <arg>evaluate</arg>
      <arg>--model-dir=${folder}/models/${day}</arg>
      <arg>--input=${folder}/validation/${day}</arg>
      <arg>--output=${folder}/evaluations/${day}</arg>
      <capture-output/>
    </java>
    <ok to="score"/>
    <error to="failed"/>
  </action>

  <action name="train" retry-max="2" retry-interval="1">
    <java>
      <main-class>io.weft.boot.Main</main-class>
      <arg>submit</arg>
      <arg>--init-model=${folder}/evaluations/${yesterday}</arg>
      <arg>--name=clicks ${day}</arg>
      <arg>--min-count=2</arg>
      <arg>--expire-after=30</arg>
      <arg>--epochs=${epochs}</arg>
      <arg>--input=${folder}/train/${day}</arg>
      <arg>--output=${folder}/models/${day}</arg>
      <capture-output/>
    </java>
    <ok to="evaluate"/>
    <error to="failed"/>
  </action>

  <action name="evaluate" retry-max="2" retry-interval="1">
    <java>
      <main-class>io.weft.boot.Main</main-class>
      <arg>evaluate</arg>
      <arg>--against=${folder}/evaluations/${yesterday}</arg>
      <arg>--model-dir=${folder}/models/${day}</arg>
      <arg>--input=${folder}/validation/${day}</arg>
      <arg>--output=${folder}/evaluations/${day}</arg>
      <capture-output/>
    </java>
    <ok to="score"/>
    <error to="failed"/>
  </action>

  <action name="score" retry-max="2" retry-interval="1">
    <java>
      <main-class>io.weft.boot.Main</main-class>
      <arg>predict</arg>
      <arg>--model-dir=${folder}/evaluations/${day}</arg>
      <arg>--input=${folder}/candidates/${day}</arg>
      <arg>--output=${folder}/scores/${day}</arg>
      <arg>--output-format=parquet</arg>
      <capture-output/>
    </java>
    <ok to="end"/>
    <error to="failed"/>
  </action>

  <kill name="failed">
    <message>${wf:errorMessage(wf:lastErrorNode())}</message>
  </kill>
  <end name="end"/>
</workflow-app>
