package io.weft.core.job;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.junit.Test;

public class TransferableTokensTest {
  @Test
  public void tokensKeepTheirAliasesAndTheMastersOwnAndTheKeytabStayBehind() {
    Credentials all = new Credentials();
    all.addToken(new Text("hive"), token(new Text("HIVE")));
    all.addToken(new Text("hbase"), token(new Text("HBASE")));
    all.addToken(new Text("yarn"), token(AMRMTokenIdentifier.KIND_NAME));
    all.addSecretKey(new Text(Kerberos.KEYTAB), new byte[1]);

    Credentials passed = TransferableTokens.of(all);

    assertThat(passed.getTokenMap()).containsOnlyKeys(new Text("hive"), new Text("hbase"));
    assertThat(passed.getAllSecretKeys()).isEmpty();
    assertThat(all.getAllTokens()).hasSize(3);
    assertThat(all.getAllSecretKeys()).hasSize(1);
  }

  private static Token<?> token(Text kind) {
    return new Token<>(new byte[1], new byte[1], kind, new Text());
  }
}
