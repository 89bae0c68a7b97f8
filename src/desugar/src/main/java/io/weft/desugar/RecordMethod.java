package io.weft.desugar;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * A record's {@code equals}, {@code hashCode} or {@code toString}, as a static method of that
 * record. It gives the same results as {@link java.lang.runtime.ObjectMethods}.
 */
final class RecordMethod {
  private static final Type OBJECT = Type.getType(Object.class);
  private static final Type OBJECTS = Type.getType(Objects.class);
  private static final Type BUILDER = Type.getType(StringBuilder.class);
  private static final Map<Type, Type> WRAPPERS =
      Map.of(
          Type.BOOLEAN_TYPE, Type.getType(Boolean.class),
          Type.INT_TYPE, Type.getType(Integer.class),
          Type.CHAR_TYPE, Type.getType(Character.class),
          Type.LONG_TYPE, Type.getType(Long.class),
          Type.FLOAT_TYPE, Type.getType(Float.class),
          Type.DOUBLE_TYPE, Type.getType(Double.class));

  private final Type self;
  private final List<Handle> fields;
  private final GeneratorAdapter code;

  private RecordMethod(InvokeDynamicInsnNode site, MethodNode method) {
    self = (Type) site.bsmArgs[0];
    fields = Arrays.stream(site.bsmArgs).skip(2).map(Handle.class::cast).toList();
    code = new GeneratorAdapter(method, method.access, method.name, method.desc);
  }

  static boolean replaces(InvokeDynamicInsnNode site) {
    return site.bsm.getOwner().equals("java/lang/runtime/ObjectMethods");
  }

  static MethodNode of(ClassNode record, InvokeDynamicInsnNode site) {
    MethodNode method =
        new MethodNode(
            Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC,
            site.name + "$",
            site.desc,
            null,
            null);
    RecordMethod generator = new RecordMethod(site, method);
    switch (site.name) {
      case "equals" -> generator.writeEquals();
      case "hashCode" -> generator.writeHashCode();
      case "toString" -> generator.writeToString(simpleNameOf(record));
      default -> throw new IllegalArgumentException("Records have no method " + site.name + ".");
    }
    generator.code.returnValue();
    return method;
  }

  private void writeEquals() {
    Label differs = code.newLabel();
    code.loadArg(1);
    code.instanceOf(self);
    code.ifZCmp(GeneratorAdapter.EQ, differs);
    for (Handle field : fields) {
      load(0, field);
      Type type = load(1, field);
      if (type.equals(OBJECT)) {
        code.invokeStatic(
            OBJECTS, new Method("equals", Type.BOOLEAN_TYPE, new Type[] {type, type}));
        code.ifZCmp(GeneratorAdapter.EQ, differs);
      } else {
        code.invokeStatic(
            WRAPPERS.get(type), new Method("compare", Type.INT_TYPE, new Type[] {type, type}));
        code.ifZCmp(GeneratorAdapter.NE, differs);
      }
    }
    code.push(true);
    code.returnValue();
    code.mark(differs);
    code.visitFrame(
        Opcodes.F_NEW, 2, new Object[] {self.getInternalName(), OBJECT.getInternalName()}, 0, null);
    code.push(false);
  }

  private void writeHashCode() {
    code.push(0);
    for (Handle field : fields) {
      code.push(31);
      code.math(GeneratorAdapter.MUL, Type.INT_TYPE);
      Type type = load(0, field);
      code.invokeStatic(
          WRAPPERS.getOrDefault(type, OBJECTS),
          new Method("hashCode", Type.INT_TYPE, new Type[] {type}));
      code.math(GeneratorAdapter.ADD, Type.INT_TYPE);
    }
  }

  private void writeToString(String simpleName) {
    code.newInstance(BUILDER);
    code.dup();
    code.invokeConstructor(BUILDER, new Method("<init>", "()V"));
    appendText(simpleName + "[");
    String separator = "";
    for (Handle field : fields) {
      appendText(separator + field.getName() + "=");
      append(load(0, field));
      separator = ", ";
    }
    appendText("]");
    code.invokeVirtual(BUILDER, Method.getMethod("String toString()"));
  }

  private void appendText(String text) {
    code.push(text);
    append(OBJECT);
  }

  private void append(Type type) {
    code.invokeVirtual(BUILDER, new Method("append", BUILDER, new Type[] {type}));
  }

  /**
   * Pushes a field of an argument. Returns the type by which to choose among a method's overloads.
   */
  private Type load(int argument, Handle field) {
    Type type = Type.getType(field.getDesc());
    code.loadArg(argument);
    code.checkCast(self);
    code.getField(self, field.getName(), type);
    return switch (type.getSort()) {
      case Type.OBJECT, Type.ARRAY -> OBJECT;
      case Type.BYTE, Type.SHORT -> Type.INT_TYPE;
      default -> type;
    };
  }

  private static String simpleNameOf(ClassNode record) {
    return record.innerClasses.stream()
        .filter(inner -> inner.name.equals(record.name))
        .map(inner -> inner.innerName)
        .findAny()
        .orElse(record.name.substring(record.name.lastIndexOf('/') + 1));
  }
}
