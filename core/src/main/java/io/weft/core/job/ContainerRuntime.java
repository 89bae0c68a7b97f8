package io.weft.core.job;

import com.google.common.collect.Maps;
import io.weft.core.settings.BadSettingException;
import io.weft.core.settings.Options;
import io.weft.core.settings.Settings;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The variables of {@code --env} by which a NodeManager chooses and sets up a container's runtime,
 * such as Docker. Unlike a task's other variables they must be in the launch context.
 *
 * <p>The NodeManager both reads their values as they are and writes them into a shell script, so no
 * escaping suits both. A value that the shell would change is refused.
 */
public final class ContainerRuntime {
  private static final String PREFIX = "YARN_CONTAINER_RUNTIME_";
  private static final String ENTRY_POINT = PREFIX + "DOCKER_RUN_OVERRIDE_DISABLE";
  private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\w ./:,@+=~%-]*");

  private ContainerRuntime() {}

  /** Throws {@link BadSettingException} for one that cannot be passed on. */
  public static Map<String, String> variablesOf(Settings settings) {
    Map<String, String> variables =
        Maps.filterKeys(settings.pairs(Options.ENV), name -> name.startsWith(PREFIX));
    variables.forEach(
        (name, value) -> {
          if (!PLAIN.matcher(value).matches()) {
            throw new BadSettingException(
                "--env "
                    + name
                    + " goes into YARN's launch script, so its value may have only letters, digits,"
                    + " spaces and . _ - + = ~ % @ : , /");
          }
        });
    if (Boolean.parseBoolean(variables.get(ENTRY_POINT))) {
      throw new BadSettingException(
          "--env %s=true would run the image's entry point in the place of Weft. Leave it out."
              .formatted(ENTRY_POINT));
    }
    return variables;
  }
}
