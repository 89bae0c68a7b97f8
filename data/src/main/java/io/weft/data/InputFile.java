package io.weft.data;

import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A file as it was when the input was listed. */
record InputFile(Path path, long length, long modified, boolean compressed) {

  /** Opens the file, unless it is no longer the one that was listed. */
  FSDataInputStream open(Configuration conf) throws IOException {
    FileSystem fs = path.getFileSystem(conf);
    FileStatus now;
    try {
      now = fs.getFileStatus(path);
    } catch (FileNotFoundException e) {
      throw BadInputException.changed(path + " is gone");
    }
    if (now.getLen() != length) {
      throw BadInputException.changed(
          path + " had " + length + " bytes and now has " + now.getLen());
    }
    if (now.getModificationTime() != modified) {
      throw BadInputException.changed(path + " has a new modification time");
    }
    return fs.open(path);
  }
}
