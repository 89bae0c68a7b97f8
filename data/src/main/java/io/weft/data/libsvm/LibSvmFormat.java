package io.weft.data.libsvm;

import com.google.common.base.Splitter;
import io.weft.data.file.BadInputException;
import io.weft.data.file.Format;
import io.weft.data.file.InputFile;
import io.weft.data.format.FileHead;
import io.weft.data.format.InputLayout;
import io.weft.data.format.ReadContext;
import io.weft.data.schema.InputExcerpt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Looks at the top of input that is taken for LibSVM. */
public final class LibSvmFormat {
  private static final Pattern BLANKS = Pattern.compile("[ \t]+");
  private static final Pattern PAIR = Pattern.compile("\\d+:.*");

  private LibSvmFormat() {}

  /** The layout, or null if the files hold no rows. */
  public static @Nullable InputLayout layout(List<InputFile> files, ReadContext context)
      throws IOException {
    List<FileHead> heads = FileHead.sample(files, Format.LIBSVM, context);
    if (heads.isEmpty()) {
      return null;
    }
    List<String> starts = new ArrayList<>();
    for (FileHead head : heads) {
      List<String> rows = rowStarts(head);
      if (2 * rows.stream().filter(LibSvmParser::looksLikeTable).count() > rows.size()) {
        throw new BadInputException(
            head.file().path()
                + " is read as LibSVM, but looks like CSV: it starts "
                + InputExcerpt.of(rows.get(0))
                + ". Give --format csv, and --no-header if it has no header.");
      }
      starts.addAll(rows);
    }
    InputLayout layout = context.layout;
    return InputLayout.libSvm(
        layout.target(), layout.labelled(), !layout.readsLabel() && hasWeightedLabels(starts));
  }

  private static List<String> rowStarts(FileHead head) {
    return Splitter.on('\n')
        .splitToStream(head.text().replace("\ufeff", ""))
        .map(line -> line.substring(0, Math.min(line.length(), 1024)).strip())
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .toList();
  }

  /**
   * Where labels may be absent, {@code 1:2} at the start of a line could be a feature or a label
   * with its weight. It is the second if any line can be read no other way, or if what stands
   * before those colons is always a label that other lines have.
   */
  private static boolean hasWeightedLabels(List<String> rows) {
    Set<String> labels = new HashSet<>();
    Set<String> unclear = new HashSet<>();
    for (String row : rows) {
      List<String> tokens = Splitter.on(BLANKS).limit(3).splitToList(row);
      String first = tokens.get(0);
      String second = tokens.size() > 1 ? tokens.get(1) : "";
      int colon = first.indexOf(':');
      if (colon < 0) {
        labels.add(first);
      } else if (PAIR.matcher(first).matches()) {
        if (second.startsWith("qid:") || second.startsWith(first.substring(0, colon + 1))) {
          return true;
        }
        unclear.add(first.substring(0, colon));
      } else if (!first.startsWith("qid:")) {
        return true;
      }
    }
    return !unclear.isEmpty() && labels.containsAll(unclear);
  }
}
