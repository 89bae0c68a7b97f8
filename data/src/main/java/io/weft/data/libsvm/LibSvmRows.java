package io.weft.data.libsvm;

import io.weft.data.file.InputFile;
import io.weft.data.format.ReadContext;
import io.weft.data.format.TextRecords;
import io.weft.data.schema.BadRowException;
import io.weft.data.schema.Row;
import java.io.IOException;
import java.util.List;

/** The rows of a LibSVM file. */
public final class LibSvmRows extends TextRecords {
  private final LibSvmParser parser;

  public LibSvmRows(InputFile file, ReadContext context) throws IOException {
    super(file, context);
    parser = new LibSvmParser(context.layout, context.labels);
  }

  @Override
  public void findRecord(long from, long to) throws IOException {
    findLine(from, to);
  }

  @Override
  public boolean nextRecord() throws IOException, BadRowException {
    return lines.next();
  }

  @Override
  public boolean isRow() {
    return LibSvmParser.isRow(lines.bytes(), lines.from(), lines.to());
  }

  @Override
  public void parse(Row into) throws BadRowException {
    parser.parse(lines.bytes(), lines.from(), lines.to(), into);
  }

  @Override
  public List<String> ids() {
    return List.of();
  }
}
