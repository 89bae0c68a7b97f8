package io.weft.desugar;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Generates at build time what the JVM would generate when it first runs a lambda, or a record's
 * {@code equals}, {@code hashCode} or {@code toString}. Each of a job's eight JVMs would otherwise
 * do that some hundreds of times, and an archive of shared classes saves only a part of the work.
 * javac has no option for this, and Android's D8, which does it, is not published on Maven Central.
 *
 * <p>Each {@code invokedynamic} becomes a static call with the same descriptor, so a method's stack
 * frames stay valid. Classes older than Java 11 stay as they are, since a lambda's class must be a
 * nestmate of its host. So do serializable lambdas, and those whose interface has a static
 * initializer.
 */
public final class Desugar {
  private final Map<String, ClassNode> classes = new TreeMap<>();
  private final Map<String, ClassNode> changed = new TreeMap<>();

  private Desugar() {}

  /** Rewrites in place the jar that the argument names. */
  public static void main(String[] args) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(args[0]))) {
      rewrite(jar.getPath("/"));
    }
  }

  /** Rewrites the classes below the root of a class path. */
  static void rewrite(Path root) throws IOException {
    Desugar desugar = new Desugar();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
        desugar.read(new ClassReader(Files.readAllBytes(file)));
      }
    }
    desugar.classes.values().forEach(desugar::replaceCallSites);
    for (ClassNode type : desugar.changed.values()) {
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
      type.accept(writer);
      Files.write(root.resolve(type.name + ".class"), writer.toByteArray());
    }
  }

  private void read(ClassReader file) {
    int majorVersion = file.readUnsignedShort(6);
    if (majorVersion >= Opcodes.V11) {
      ClassNode type = new ClassNode();
      file.accept(type, 0);
      classes.put(type.name, type);
    }
  }

  private void replaceCallSites(ClassNode host) {
    int lambdas = 0;
    for (MethodNode method : List.copyOf(host.methods)) {
      for (AbstractInsnNode instruction : method.instructions.toArray()) {
        if (!(instruction instanceof InvokeDynamicInsnNode site)) {
          continue;
        }
        if (LambdaClass.replaces(site)
            && !hasInitializer(Type.getReturnType(site.desc).getInternalName())) {
          ClassNode lambda = LambdaClass.of(host, host.name + "$Lambda" + ++lambdas, site);
          addToNest(lambda, host);
          method.instructions.set(site, call(lambda, LambdaClass.FACTORY, site));
          changed.put(host.name, host);
        } else if (RecordMethod.replaces(site)) {
          MethodNode generated = RecordMethod.of(host, site);
          host.methods.add(generated);
          method.instructions.set(site, call(host, generated.name, site));
          changed.put(host.name, host);
        }
      }
    }
  }

  /**
   * An interface's static initializer could run the very lambda whose class is waiting for it.
   * Those outside the jar cannot.
   */
  private boolean hasInitializer(String name) {
    ClassNode type = classes.get(name);
    return type != null
        && (type.methods.stream().anyMatch(method -> method.name.equals("<clinit>"))
            || type.interfaces.stream().anyMatch(this::hasInitializer));
  }

  private void addToNest(ClassNode lambda, ClassNode host) {
    ClassNode top =
        host.nestHostClass == null
            ? host
            : Objects.requireNonNull(classes.get(host.nestHostClass), host.nestHostClass);
    lambda.visitNestHost(top.name);
    top.visitNestMember(lambda.name);
    changed.put(top.name, top);
    changed.put(lambda.name, lambda);
  }

  private static MethodInsnNode call(ClassNode owner, String method, InvokeDynamicInsnNode site) {
    return new MethodInsnNode(Opcodes.INVOKESTATIC, owner.name, method, site.desc);
  }
}
