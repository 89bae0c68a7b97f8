package io.weft.engine.boost;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;

/**
 * The bytes that follow a hub's note of a new group.
 *
 * @param trackerAddress a number at which every worker of the group reaches the tracker
 * @param booster empty before the first round of a new model
 */
@SuppressWarnings("ArrayRecordComponent")
record Invitation(String trackerAddress, byte[] booster) {
  static Invitation read(byte[] bytes) {
    ByteArrayDataInput in = ByteStreams.newDataInput(bytes);
    String address = in.readUTF();
    byte[] booster = new byte[in.readInt()];
    in.readFully(booster);
    return new Invitation(address, booster);
  }

  byte[] toBytes() {
    ByteArrayDataOutput head = ByteStreams.newDataOutput();
    head.writeUTF(trackerAddress);
    head.writeInt(booster.length);
    return Bytes.concat(head.toByteArray(), booster);
  }
}
