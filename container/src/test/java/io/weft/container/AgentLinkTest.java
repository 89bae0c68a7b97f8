package io.weft.container;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.control.Failure;
import io.weft.core.control.Role;
import io.weft.models.gpu.GpuFault;
import org.junit.Test;

public class AgentLinkTest {
  @Test
  public void aBrokenGpuIsItsNodesFaultAndAFullOneIsNot() {
    assertThat(kindOf(GpuFault.Kind.DEVICE)).isEqualTo(Failure.Kind.NODE);
    assertThat(kindOf(GpuFault.Kind.OUT_OF_MEMORY)).isEqualTo(Failure.Kind.OVER_LIMIT);
  }

  private static Failure.Kind kindOf(GpuFault.Kind fault) {
    return AgentLink.explain(new GpuFault(fault, "what"), Role.WORKER).kind();
  }
}
