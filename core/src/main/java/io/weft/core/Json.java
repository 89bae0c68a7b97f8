package io.weft.core;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.ToNumberPolicy;
import com.google.gson.TypeAdapter;
import com.google.gson.TypeAdapterFactory;
import com.google.gson.reflect.TypeToken;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Records as JSON. A value of a sealed interface is written as {@code {"ItsRecord": {...}}}. */
public final class Json {
  private static final Gson COMPACT =
      new GsonBuilder()
          .serializeNulls()
          .disableHtmlEscaping()
          .setObjectToNumberStrategy(ToNumberPolicy.LONG_OR_DOUBLE)
          .registerTypeAdapterFactory(new SealedTypes())
          .create();
  private static final Gson PRETTY = COMPACT.newBuilder().setPrettyPrinting().create();

  /**
   * Fixes the name under which a record of a sealed interface is written, for JSON that another
   * release reads. A record without this annotation is written under its own name, and is free to
   * be renamed.
   */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  public @interface Tag {
    String value();
  }

  private Json() {}

  /** One line. */
  public static String write(Object value) {
    return COMPACT.toJson(value);
  }

  /** One line, for a value that will be read back as the sealed interface {@code type}. */
  public static <T> String write(T value, Class<T> type) {
    return COMPACT.toJson(value, type);
  }

  /**
   * For a script element. Only a less-than sign could end that, and JSON has those only in strings.
   */
  public static String inHtml(Object value) {
    return write(value).replace("<", "\\u003c");
  }

  /** A record's components, by name. */
  public static JsonObject tree(Object record) {
    return COMPACT.toJsonTree(record).getAsJsonObject();
  }

  /** Indented, for people. */
  public static String pretty(Object value) {
    return PRETTY.toJson(value);
  }

  /** Throws an unchecked exception if the text is not such a value. */
  public static <T> T read(String text, Class<T> type) {
    T value = COMPACT.fromJson(text, type);
    if (value == null) {
      throw new JsonParseException("no " + type.getSimpleName() + " in empty text");
    }
    return value;
  }

  private static String tagOf(Class<?> type) {
    Tag tag = type.getAnnotation(Tag.class);
    return tag == null ? type.getSimpleName() : tag.value();
  }

  private static final class SealedTypes implements TypeAdapterFactory {
    @Override
    public <T> @Nullable TypeAdapter<T> create(Gson gson, TypeToken<T> token) {
      Class<? super T> type = token.getRawType();
      return type.isInterface() && type.isSealed() ? new Tagged<T>(gson, type).nullSafe() : null;
    }
  }

  private static final class Tagged<T> extends TypeAdapter<T> {
    private final Gson gson;
    private final Class<?> sealed;

    Tagged(Gson gson, Class<?> sealed) {
      this.gson = gson;
      this.sealed = sealed;
    }

    @Override
    public void write(JsonWriter out, T value) throws IOException {
      out.beginObject().name(tagOf(value.getClass()));
      gson.toJson(value, value.getClass(), out);
      out.endObject();
    }

    @Override
    public T read(JsonReader in) throws IOException {
      in.beginObject();
      String name = in.nextName();
      Class<?> type =
          Arrays.stream(sealed.getPermittedSubclasses())
              .filter(permitted -> tagOf(permitted).equals(name))
              .findAny()
              .orElseThrow(() -> new JsonParseException(name + " is no " + sealed.getSimpleName()));
      T value = gson.fromJson(in, type);
      in.endObject();
      return value;
    }
  }
}
