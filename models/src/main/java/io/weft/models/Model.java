package io.weft.models;

import io.weft.api.Table;
import io.weft.api.Trainer;
import java.lang.reflect.InvocationTargetException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/** What {@code --model} and {@code --param} name: a trainer, with the tables that it declared. */
public record Model(Trainer trainer, List<Table> tables) {
  private static final Map<String, Supplier<Trainer>> BUILT_IN = Map.of("logistic", Logistic::new);

  /**
   * Makes a new instance of the trainer.
   *
   * @throws BadModelException if there is no such model, or it does not take these parameters
   */
  public static Model load(String name, Map<String, String> params, ClassLoader loader) {
    Supplier<Trainer> builtIn = BUILT_IN.get(name);
    Trainer trainer = builtIn == null ? instantiate(name, loader) : builtIn.get();
    Params setup = new Params(params);
    List<Table> tables;
    try {
      tables = List.copyOf(trainer.tables(setup));
    } catch (IllegalArgumentException e) {
      throw new BadModelException("--model %s: %s".formatted(name, e.getMessage()), e);
    } catch (RuntimeException | LinkageError e) {
      throw new BadModelException("--model %s failed in tables(): %s".formatted(name, e), e);
    }
    setup.requireAllRead(name);
    if (tables.isEmpty()) {
      throw new BadModelException("--model %s declares no table.".formatted(name));
    }
    Set<String> names = new HashSet<>();
    for (Table table : tables) {
      if (!names.add(table.name())) {
        throw new BadModelException(
            "--model %s declares two tables named %s.".formatted(name, table.name()));
      }
    }
    return new Model(trainer, tables);
  }

  private static Trainer instantiate(String name, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(name, true, loader);
      if (!Trainer.class.isAssignableFrom(type)) {
        throw new BadModelException(
            "--model %s does not implement %s.".formatted(name, Trainer.class.getName()));
      }
      return type.asSubclass(Trainer.class).getConstructor().newInstance();
    } catch (ClassNotFoundException e) {
      throw new BadModelException(
          "--model %s is neither a built-in model (%s) nor a class in --jars."
              .formatted(name, String.join(", ", new TreeSet<>(BUILT_IN.keySet()))),
          e);
    } catch (InvocationTargetException | ExceptionInInitializerError e) {
      throw new BadModelException(
          "--model %s failed while it was being made: %s".formatted(name, e.getCause()), e);
    } catch (ReflectiveOperationException e) {
      throw new BadModelException(
          "--model %s must be a public class with a public constructor that takes no arguments."
              .formatted(name),
          e);
    } catch (LinkageError e) {
      throw new BadModelException(
          "--model %s cannot be loaded: %s. Compile it for Java 17 and add what it needs to --jars."
              .formatted(name, e),
          e);
    }
  }
}
