<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>weft-it</artifactId>
  <description>Runs the built jar on local clusters, and kills real processes.</description>

  <properties>
    <!-- A profile lets its tests in by changing its pattern to one that matches nothing. -->
    <without.gcc>**/gpu/*</without.gcc>
    <without.time>**/lengthy/*</without.time>
  </properties>

  <dependencies>
    <!-- Only so that they are built first: the tests use their jars as a user would. -->
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-dist</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-local-cluster</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs-client</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-client</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>weft-it</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          <excludes>
            <exclude>${without.gcc}</exclude>
            <exclude>${without.time}</exclude>
          </excludes>
          <runOrder>alphabetical</runOrder>
          <systemPropertyVariables>
            <weft.home>${maven.multiModuleProjectDirectory}</weft.home>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>native</id>
      <properties>
        <without.gcc>nothing</without.gcc>
      </properties>
    </profile>
    <profile>
      <id>lengthy</id>
      <properties>
        <without.time>nothing</without.time>
      </properties>
    </profile>
  </profiles>
</project>
