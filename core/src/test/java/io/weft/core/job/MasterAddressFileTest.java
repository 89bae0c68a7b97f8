package io.weft.core.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.net.Address;
import java.io.FileNotFoundException;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public class MasterAddressFileTest {
  @Rule public final TemporaryFolder staging = new TemporaryFolder();

  @Test
  public void theNewestAttemptIsFoundAndOnlyAMissingFolderMeansTheEnd() throws IOException {
    Configuration conf = new Configuration();
    Path folder = new Path(staging.getRoot().toURI());
    assertThat(MasterAddressFile.newestIn(conf, folder)).isEmpty();

    MasterAddress tenth = new MasterAddress(10, new Address("fe80::1", 40000));
    staging.newFile(MasterAddressFile.nameOf(tenth));
    staging.newFile(
        MasterAddressFile.nameOf(new MasterAddress(9, new Address("node-7.example", 1))));
    assertThat(MasterAddressFile.newestIn(conf, folder)).contains(tenth);

    assertThatThrownBy(() -> MasterAddressFile.newestIn(conf, new Path(folder, "gone")))
        .isInstanceOf(FileNotFoundException.class);
  }
}
