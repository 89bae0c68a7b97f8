package io.weft.data.libsvm;

import com.google.common.base.Splitter;
import io.weft.data.file.BadInputException;
import io.weft.data.file.InputFile;
import io.weft.data.format.FileHead;
import io.weft.data.format.ForeignFormats;
import io.weft.data.format.FormatReader;
import io.weft.data.format.InputLayout;
import io.weft.data.format.LayoutInference;
import io.weft.data.format.ReadContext;
import io.weft.data.format.ReadOptions;
import io.weft.data.format.RowSource;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.InputExcerpt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** LibSVM, which is also the format of files whose names suggest no other. */
public final class LibSvmFormat implements FormatReader {
  private static final Pattern COMMENT = Pattern.compile("#[^\r]*");
  private static final Pattern BLANKS = Pattern.compile("[ \t]+");
  private static final Pattern PAIR = Pattern.compile("\\d+:.*");
  private static final Pattern INDEX = Pattern.compile("(?<=\\s)\\d+(?=:)");
  private static final int FEW_INDICES = 256;

  /** Indices are rare if a row has less than this share of those in the sample. */
  private static final double RARE_SHARE = 0.02;

  /**
   * What a sample showed.
   *
   * @param hasWeightedLabels for rows whose labels are not read: whether a first token such as
   *     {@code 1:2} is a label and its weight, and not a feature
   */
  record Syntax(boolean hasWeightedLabels, boolean hasRareIndices) {}

  /** Whether the sample of this LibSVM input has many indices, each in few of its rows. */
  public static boolean hasRareIndices(InputLayout layout) {
    return layout.syntax(Syntax.class).hasRareIndices();
  }

  @Override
  public boolean isTable() {
    return false;
  }

  @Override
  public boolean isSplittable() {
    return true;
  }

  @Override
  public @Nullable InputLayout inferLayout(LayoutInference input) throws IOException {
    List<FileHead> heads = FileHead.sample(input, COMMENT);
    for (FileHead head : heads) {
      List<String> rows = rowStarts(head);
      try {
        ForeignFormats.checkIsLibSvm(rows.isEmpty() ? "" : rows.get(0));
      } catch (BadRowException e) {
        throw new BadInputException(head.file() + ": " + e.message(), e);
      }
    }
    checkNoTableIsExpected(input);
    List<String> starts = new ArrayList<>();
    for (FileHead head : heads) {
      List<String> rows = rowStarts(head);
      if (2 * rows.stream().filter(LibSvmRows::looksLikeTable).count() > rows.size()) {
        throw new BadInputException(
            "%s is read as LibSVM, but looks like CSV: it starts %s. Give --format csv, and --no-header if it has no header."
                .formatted(head.file(), InputExcerpt.of(rows.get(0))));
      }
      starts.addAll(rows);
    }
    Syntax syntax = new Syntax(!input.readsLabel() && hasWeightedLabels(starts), areRare(starts));
    return heads.isEmpty() ? null : input.indexed(syntax);
  }

  @Override
  public RowSource open(InputFile file, ReadContext context) throws IOException {
    return new LibSvmRows(file, context);
  }

  private static void checkNoTableIsExpected(LayoutInference input) throws BadInputException {
    ReadOptions options = input.options();
    String clash;
    if (input.known() != null && input.known().isTable()) {
      clash = "but the model's input is a table";
    } else if (!options.mentioned().isEmpty() || !options.header() || options.delimiter() != null) {
      clash =
          "which has no columns for --label, --weight, --categorical, --ignore, --id, --delimiter"
              + " or --no-header";
    } else {
      return;
    }
    throw new BadInputException(
        "%s is read as LibSVM%s, %s. If it is a table, give --format csv, parquet or orc."
            .formatted(
                input.first(), options.format() == null ? " because of its name" : "", clash));
  }

  private static List<String> rowStarts(FileHead head) {
    return Splitter.on('\n')
        .splitToStream(head.text().replace("\ufeff", ""))
        .map(line -> line.substring(0, Math.min(line.length(), 1024)).strip())
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .toList();
  }

  private static boolean areRare(List<String> rows) {
    List<String> indices =
        rows.stream().flatMap(row -> INDEX.matcher(row).results()).map(MatchResult::group).toList();
    int distinct = new HashSet<>(indices).size();
    return distinct > FEW_INDICES && indices.size() < RARE_SHARE * distinct * rows.size();
  }

  /**
   * Where labels may be absent, {@code 1:2} at the start of a line could be a feature or a label
   * with its weight. It is a weighted label if some line can be read no other way, or if every
   * number before such a colon also occurs as a plain label on another line.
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
