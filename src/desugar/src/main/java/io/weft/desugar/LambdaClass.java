package io.weft.desugar;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;

/**
 * The class of one lambda or method reference, which behaves as {@link
 * java.lang.invoke.LambdaMetafactory} specifies. It has a field for each captured value, and one
 * shared instance if there is none.
 */
final class LambdaClass {
  /** The static method that takes the captured values, and returns the lambda. */
  static final String FACTORY = "of$";

  private static final String INSTANCE = "INSTANCE";
  private static final Type OBJECT = Type.getType(Object.class);
  private static final Map<Type, Type> PRIMITIVES =
      Map.of(
          Type.getType(Boolean.class), Type.BOOLEAN_TYPE,
          Type.getType(Byte.class), Type.BYTE_TYPE,
          Type.getType(Character.class), Type.CHAR_TYPE,
          Type.getType(Short.class), Type.SHORT_TYPE,
          Type.getType(Integer.class), Type.INT_TYPE,
          Type.getType(Long.class), Type.LONG_TYPE,
          Type.getType(Float.class), Type.FLOAT_TYPE,
          Type.getType(Double.class), Type.DOUBLE_TYPE);

  private final ClassNode node = new ClassNode();
  private final InvokeDynamicInsnNode site;
  private final Type self;
  private final Type[] captured;
  private final Method constructor;

  private LambdaClass(String name, InvokeDynamicInsnNode site) {
    this.site = site;
    self = Type.getObjectType(name);
    captured = Type.getArgumentTypes(site.desc);
    constructor = new Method("<init>", Type.VOID_TYPE, captured);
  }

  static boolean replaces(InvokeDynamicInsnNode site) {
    return site.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory")
        && site.bsm.getName().equals("metafactory")
        // Only the host itself can make such a call.
        && ((Handle) site.bsmArgs[1]).getTag() != Opcodes.H_INVOKESPECIAL;
  }

  static ClassNode of(ClassNode host, String name, InvokeDynamicInsnNode site) {
    LambdaClass lambda = new LambdaClass(name, site);
    String[] interfaces = {Type.getReturnType(site.desc).getInternalName()};
    lambda.node.visit(
        host.version,
        Opcodes.ACC_FINAL | Opcodes.ACC_SUPER | Opcodes.ACC_SYNTHETIC,
        name,
        null,
        OBJECT.getInternalName(),
        interfaces);
    lambda.addConstructor();
    lambda.addFactory();
    lambda.addInterfaceMethod();
    return lambda.node;
  }

  private void addConstructor() {
    GeneratorAdapter code = begin(Opcodes.ACC_PRIVATE, constructor);
    code.loadThis();
    code.invokeConstructor(OBJECT, new Method("<init>", "()V"));
    for (int i = 0; i < captured.length; i++) {
      node.visitField(
          Opcodes.ACC_PRIVATE | Opcodes.ACC_FINAL,
          field(i),
          captured[i].getDescriptor(),
          null,
          null);
      code.loadThis();
      code.loadArg(i);
      code.putField(self, field(i), captured[i]);
    }
    code.returnValue();
  }

  private void addFactory() {
    GeneratorAdapter factory = begin(Opcodes.ACC_STATIC, new Method(FACTORY, site.desc));
    if (captured.length == 0) {
      node.visitField(
          Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_FINAL,
          INSTANCE,
          self.getDescriptor(),
          null,
          null);
      GeneratorAdapter initializer = begin(Opcodes.ACC_STATIC, new Method("<clinit>", "()V"));
      construct(initializer);
      initializer.putStatic(self, INSTANCE, self);
      initializer.returnValue();
      factory.getStatic(self, INSTANCE, self);
    } else {
      construct(factory);
    }
    factory.returnValue();
  }

  private void construct(GeneratorAdapter code) {
    code.newInstance(self);
    code.dup();
    code.loadArgs();
    code.invokeConstructor(self, constructor);
  }

  private void addInterfaceMethod() {
    Type erased = (Type) site.bsmArgs[0];
    Handle body = (Handle) site.bsmArgs[1];
    Type[] declared = ((Type) site.bsmArgs[2]).getArgumentTypes();
    Type owner = Type.getObjectType(body.getOwner());
    List<Type> parameters = new ArrayList<>(List.of(Type.getArgumentTypes(body.getDesc())));
    Type result = Type.getReturnType(body.getDesc());
    GeneratorAdapter code =
        begin(Opcodes.ACC_PUBLIC, new Method(site.name, erased.getDescriptor()));
    if (body.getTag() == Opcodes.H_NEWINVOKESPECIAL) {
      code.newInstance(owner);
      code.dup();
      result = owner;
    } else if (body.getTag() != Opcodes.H_INVOKESTATIC) {
      parameters.add(0, owner);
    }
    for (int i = 0; i < captured.length; i++) {
      code.loadThis();
      code.getField(self, field(i), captured[i]);
    }
    for (int i = 0; i < declared.length; i++) {
      code.loadArg(i);
      convert(code, erased.getArgumentTypes()[i], declared[i]);
      convert(code, declared[i], parameters.get(captured.length + i));
    }
    code.visitMethodInsn(
        opcodeOf(body), body.getOwner(), body.getName(), body.getDesc(), body.isInterface());
    // A return may leave an unused result on the stack.
    if (!erased.getReturnType().equals(Type.VOID_TYPE)) {
      convert(code, result, erased.getReturnType());
    }
    code.returnValue();
  }

  private static int opcodeOf(Handle body) {
    return switch (body.getTag()) {
      case Opcodes.H_INVOKESTATIC -> Opcodes.INVOKESTATIC;
      case Opcodes.H_INVOKEINTERFACE -> Opcodes.INVOKEINTERFACE;
      case Opcodes.H_NEWINVOKESPECIAL -> Opcodes.INVOKESPECIAL;
      default -> Opcodes.INVOKEVIRTUAL;
    };
  }

  /** Converts the value on top of the stack. */
  private static void convert(GeneratorAdapter code, Type from, Type to) {
    if (from.equals(to)) {
      return;
    }
    if (isPrimitive(from) && isPrimitive(to)) {
      code.cast(from, to);
    } else if (isPrimitive(from)) {
      code.valueOf(from);
    } else if (isPrimitive(to)) {
      Type unboxed = PRIMITIVES.getOrDefault(from, to);
      code.unbox(unboxed);
      code.cast(unboxed, to);
    } else {
      code.checkCast(to);
    }
  }

  private static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }

  private GeneratorAdapter begin(int access, Method method) {
    return new GeneratorAdapter(access, method, null, null, node);
  }

  private static String field(int index) {
    return "captured" + index;
  }
}
