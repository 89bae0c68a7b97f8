package io.weft.core.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.invoke.LambdaConversionException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The classes that go into an archive, by the processes that load them. Each line of the resource
 * {@code classes.txt} has the letters of the sets that hold a class, a space, and the class's name.
 * A lambda's class is instead described as in a {@code @lambda-proxy} line of the JVM's own class
 * lists. {@code ClassListIT} records the file.
 */
public enum ClassSet {
  /** The client, under {@code bin/weft}. */
  CLIENT('c'),
  /** The client with the daemons of a local cluster. */
  LOCAL_CLUSTER('l'),
  /** The master, the agents and the built-in tasks. */
  CONTAINER('n');

  private final char letter;

  ClassSet(char letter) {
    this.letter = letter;
  }

  /**
   * Loads the set that the argument names, for the JVM to archive as it exits. No class is
   * initialized.
   */
  public static void main(String[] args) throws IOException {
    valueOf(args[0]).entries().forEach(ClassSet::load);
  }

  /** Loads the set's classes, and initializes none. */
  void loadClasses() throws IOException {
    entries().stream().filter(entry -> !entry.contains(" ")).forEach(ClassSet::load);
  }

  /** The names that the classes have in a jar. */
  Set<String> classFiles() throws IOException {
    return Stream.concat(entries().stream(), Stream.of(ClassSet.class.getName().replace('.', '/')))
        .map(entry -> entry + ".class")
        .collect(Collectors.toSet());
  }

  private List<String> entries() throws IOException {
    List<String> entries = new ArrayList<>();
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(ClassSet.class.getResourceAsStream("classes.txt"), UTF_8))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int space = line.indexOf(' ');
        if (line.lastIndexOf(letter, space) >= 0) {
          entries.add(line.substring(space + 1));
        }
      }
    }
    return entries;
  }

  private static void load(String entry) {
    try {
      if (entry.contains(" ")) {
        linkLambda(entry.split(" ", -1));
      } else {
        classNamed(entry);
      }
    } catch (ReflectiveOperationException
        | LambdaConversionException
        | LinkageError
        | RuntimeException absent) {
      // The list was recorded with one release of Java and of Hadoop, and this may be another.
    }
  }

  /**
   * Has the JVM make a lambda's class as it would at the first call, so that the class is archived.
   */
  private static void linkLambda(String[] words)
      throws ReflectiveOperationException, LambdaConversionException {
    // Only the JDK's own lookup may act for the JDK's classes. The maker opens its package.
    Field trusted = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
    trusted.setAccessible(true);
    MethodHandles.Lookup caller =
        ((MethodHandles.Lookup) trusted.get(null)).in(classNamed(words[0]));
    Class<?> owner = classNamed(words[5]);
    MethodType type = typeOf(words[7]);
    MethodHandle body =
        switch (words[4]) {
          case "REF_invokeStatic" -> caller.findStatic(owner, words[6], type);
          case "REF_invokeSpecial" ->
              caller.findSpecial(owner, words[6], type, caller.lookupClass());
          case "REF_newInvokeSpecial" -> caller.findConstructor(owner, type);
          default -> caller.findVirtual(owner, words[6], type);
        };
    LambdaMetafactory.metafactory(
        caller, words[1], typeOf(words[2]), typeOf(words[3]), body, typeOf(words[8]));
  }

  private static Class<?> classNamed(String name) throws ClassNotFoundException {
    return Class.forName(name.replace('/', '.'), false, ClassLoader.getSystemClassLoader());
  }

  private static MethodType typeOf(String descriptor) {
    return MethodType.fromMethodDescriptorString(descriptor, ClassLoader.getSystemClassLoader());
  }
}
