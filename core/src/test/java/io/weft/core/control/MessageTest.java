package io.weft.core.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonParseException;
import io.netty.buffer.Unpooled;
import io.weft.core.Json;
import io.weft.core.net.MalformedFrameException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.Test;

/** Messages as JSON. Samples are made from the records' own shapes, so a new one is covered. */
public class MessageTest {
  private final Random random = new Random(1);
  private final Set<Class<?>> made = new HashSet<>();

  @Test
  public void everyMessageAndAssignmentComesBackEqual() throws ReflectiveOperationException {
    for (int i = 0; i < 5000; i++) {
      Message message = (Message) sample(Message.class);
      assertThat(Message.read(Unpooled.copiedBuffer(Json.write(message, Message.class), UTF_8)))
          .isEqualTo(message);
    }
    for (Class<?> sealed :
        List.of(
            Message.class,
            Assignment.class,
            TaskState.class,
            PassResult.class,
            TaskState.Stage.class,
            TaskState.CutState.class)) {
      assertThat(made).contains(sealed.getPermittedSubclasses());
    }
  }

  @Test
  public void aDamagedMessageIsReadOrRefusedAsMalformed() throws ReflectiveOperationException {
    int refused = 0;
    for (int i = 0; i < 5000; i++) {
      byte[] frame = Json.write((Message) sample(Message.class), Message.class).getBytes(UTF_8);
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        frame[random.nextInt(frame.length)] =
            (byte)
                (random.nextBoolean()
                    ? random.nextInt()
                    : "{}[]\",:-e.9n".charAt(random.nextInt(12)));
      }
      try {
        assertThat(
                Message.read(
                    Unpooled.wrappedBuffer(
                        frame, 0, i % 10 == 0 ? random.nextInt(frame.length) : frame.length)))
            .isNotNull();
      } catch (MalformedFrameException expected) {
        refused++;
      }
    }
    assertThat(refused).isBetween(2000, 4900);
    assertThatThrownBy(
            () ->
                Message.read(
                    Unpooled.copiedBuffer("{\"Stop\":{\"a\":" + "[".repeat(1 << 20), UTF_8)))
        .isInstanceOf(MalformedFrameException.class);
  }

  @Test
  public void aSealedValueIsTaggedWithItsRecordsName() {
    assertThat(
            Json.write(
                new Message.Orders(1, 2, new Assignment.Survey(List.of(3)), null), Message.class))
        .isEqualTo(
            "{\"Orders\":{\"incarnation\":1,\"term\":2,\"assignment\":{\"Survey\":{\"lanes\":[3]}},\"encoding\":null}}");
  }

  @Test
  public void textThatIsNoMessageIsRefused() {
    for (String text :
        List.of(
            "",
            "null",
            "[]",
            "{}",
            "{\"Idle\":{}}",
            "{\"Scale\":{\"workers\":",
            "{\"Scale\":{\"workers\":\"x\"}}",
            "{\"Stop\":{},\"Heartbeat\":{}}")) {
      assertThatThrownBy(() -> Json.read(text, Message.class), text)
          .isInstanceOf(JsonParseException.class);
    }
  }

  private Object sample(Type type) throws ReflectiveOperationException {
    if (type instanceof ParameterizedType map && map.getRawType().equals(Map.class)) {
      return Map.of(
          sample(map.getActualTypeArguments()[0]), sample(map.getActualTypeArguments()[1]));
    }
    if (type instanceof ParameterizedType generic) {
      assertThat(generic.getRawType()).isEqualTo(List.class);
      List<Object> items = new ArrayList<>();
      for (int left = random.nextInt(3); left > 0; left--) {
        items.add(sample(generic.getActualTypeArguments()[0]));
      }
      return items;
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isEnum()) {
      return pick(plain.getEnumConstants());
    }
    if (plain.isSealed()) {
      return sample(pick(plain.getPermittedSubclasses()));
    }
    return switch (plain.getSimpleName()) {
      case "boolean" -> random.nextBoolean();
      case "int", "Integer" -> random.nextInt();
      case "long", "Long" -> random.nextLong();
      case "float", "Float" -> random.nextFloat();
      case "double", "Double" -> Math.scalb(random.nextGaussian(), random.nextInt(-900, 900));
      // A plain Number is read as Gson's own kind, which equals no Double.
      case "Number" -> Json.read(sample(double.class).toString(), Number.class);
      case "Object" -> sample(pick(new Class<?>[] {long.class, double.class, String.class}));
      case "String" -> pick(new String[] {"", "worker-1", "<\"é\\\n\0\u2028😀>"});
      default -> sampleRecord(plain);
    };
  }

  private Object sampleRecord(Class<?> type) throws ReflectiveOperationException {
    made.add(type);
    List<Class<?>> types = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    for (RecordComponent part : type.getRecordComponents()) {
      boolean absent =
          part.getAnnotatedType().isAnnotationPresent(Nullable.class) && random.nextInt(5) == 0;
      types.add(part.getType());
      values.add(absent ? null : sample(part.getGenericType()));
    }
    return type.getConstructor(types.toArray(Class<?>[]::new)).newInstance(values.toArray());
  }

  private <T> T pick(T[] choices) {
    return choices[random.nextInt(choices.length)];
  }
}
