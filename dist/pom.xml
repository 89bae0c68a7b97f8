<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>weft-dist</artifactId>
  <description>Assembles weft.jar: the client, the master, the agent and their libraries.</description>

  <dependencies>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-am</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-container</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>${project.basedir}/..</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
        </includes>
      </resource>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <!-- Not the module's own jar, which a second build would shade again. -->
              <outputFile>${project.build.directory}/weft.jar</outputFile>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <excludes>
                  <exclude>org.apache.hadoop:*</exclude>
                  <exclude>org.slf4j:*</exclude>
                  <exclude>org.jcuda:jcuda-natives</exclude>
                  <!-- Annotations only, or empty. -->
                  <exclude>org.jspecify:*</exclude>
                  <exclude>com.google.errorprone:*</exclude>
                  <exclude>com.google.j2objc:*</exclude>
                  <exclude>com.google.guava:listenablefuture</exclude>
                  <!-- Weft uses NIO sockets, without TLS. -->
                  <exclude>io.netty:netty-transport-native-unix-common</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/INDEX.LIST</exclude>
                    <exclude>META-INF/io.netty.versions.properties</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/services/reactor.blockhound.*</exclude>
                    <!-- Unused: yarn jar runs an unpacked copy, which cannot be multi-release. -->
                    <exclude>META-INF/versions/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>io.netty:*</artifact>
                  <excludes>
                    <exclude>io/netty/handler/ssl/**</exclude>
                    <exclude>io/netty/handler/pcap/**</exclude>
                    <exclude>io/netty/handler/ipfilter/**</exclude>
                    <exclude>io/netty/handler/traffic/**</exclude>
                    <exclude>io/netty/handler/codec/compression/**</exclude>
                    <exclude>io/netty/handler/codec/marshalling/**</exclude>
                    <exclude>io/netty/handler/codec/protobuf/**</exclude>
                    <exclude>io/netty/handler/codec/serialization/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <!-- JCuda stays where it is: its native library looks its classes up by name. -->
              <relocations>
                <relocation>
                  <pattern>io.netty.</pattern>
                  <shadedPattern>io.weft.shaded.io.netty.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.common.</pattern>
                  <shadedPattern>io.weft.shaded.com.google.common.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.thirdparty.</pattern>
                  <shadedPattern>io.weft.shaded.com.google.thirdparty.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.gson.</pattern>
                  <shadedPattern>io.weft.shaded.com.google.gson.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.cli.</pattern>
                  <shadedPattern>io.weft.shaded.org.apache.commons.cli.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>ch.randelshofer.</pattern>
                  <shadedPattern>io.weft.shaded.ch.randelshofer.</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>io.weft.client.Weft</mainClass>
                  <manifestEntries>
                    <Implementation-Title>Weft</Implementation-Title>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/LICENSE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE</resource>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
