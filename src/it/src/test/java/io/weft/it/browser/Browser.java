package io.weft.it.browser;

import static io.weft.it.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.rules.TemporaryFolder;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/**
 * A headless Chromium, from the PATH. Afterwards it fails the test if a page has logged an error.
 */
final class Browser extends TemporaryFolder {
  private static final int WIDTH = 1280;

  private ChromeDriver driver;
  private File downloads;
  private boolean mayLoseTheMaster;

  @Override
  protected void before() throws Throwable {
    super.before();
    downloads = newFolder();
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--window-size=" + WIDTH + ",900");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setExperimentalOption(
        "prefs", Map.of("download.default_directory", downloads.toString()));
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
  }

  @Override
  protected void after() {
    try {
      assertThat(driver.manage().logs().get("browser").getAll())
          .as("the console")
          .filteredOn(
              entry ->
                  !(mayLoseTheMaster && entry.getMessage().contains("Failed to load resource")))
          .isEmpty();
    } finally {
      driver.quit();
      super.after();
    }
  }

  /** From now on a request that fails is no error. */
  void expectLostRequests() {
    mayLoseTheMaster = true;
  }

  /** Opens a report from disk. */
  void openReport(String html) throws IOException {
    open(
        Files.writeString(Files.createTempFile(getRoot().toPath(), "report", ".html"), html)
            .toUri()
            .toString());
  }

  /** Waits for the file that a link has led to, and opens it. */
  void openDownload(String name) throws IOException {
    Path file = downloads.toPath().resolve(name);
    await("the download of " + name).until(() -> Files.exists(file) && Files.size(file) > 0);
    openReport(Files.readString(file));
    Files.delete(file);
  }

  /** Presses a key, as a user does. */
  void press(Keys key) {
    new Actions(driver).sendKeys(key).perform();
  }

  /** The id of the element that has the focus. */
  String focused() {
    return (String) driver.executeScript("return document.activeElement.id");
  }

  /** The value of a script's expression. */
  Object evaluate(String expression) {
    return driver.executeScript("return " + expression);
  }

  void open(String url) {
    driver.get(url);
  }

  /** What is shown of each element that the selector matches. */
  String text(String selector) {
    return (String)
        driver.executeScript(
            "return [...document.querySelectorAll(arguments[0])].filter(e =>"
                + " e.checkVisibility()).map(e => e.innerText).join('\\n"
                + "')",
            selector);
  }

  long count(String selector) {
    return (Long)
        driver.executeScript("return document.querySelectorAll(arguments[0]).length", selector);
  }

  /** In one step, since the page may replace the element at any moment. */
  void click(String selector) {
    driver.executeScript("document.querySelector(arguments[0]).click()", selector);
  }

  void type(String id, String text) {
    driver.findElement(By.id(id)).sendKeys(text);
  }

  /** How many of a chart's pixels have exactly the colour of one of the page's variables. */
  long pixels(String chart, String variable) {
    return (Long)
        driver.executeScript(
            """
            const canvas = document.querySelector(`[aria-label="${arguments[0]}"] canvas`);
            if (!canvas?.width) return 0;
            const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
            copy.drawImage(canvas, 0, 0);
            const pixels = new DataView(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
            const wanted = parseInt(getComputedStyle(document.body).getPropertyValue(arguments[1]).slice(1) + "ff", 16);
            let count = 0;
            for (let at = 0; at < pixels.byteLength; at += 4) count += pixels.getUint32(at) === wanted;
            return count;
            """,
            chart,
            variable);
  }

  /** Of the whole page, in target/screenshots. */
  void screenshot(String name) throws IOException {
    long height =
        (Long)
            driver.executeScript("return document.body.scrollHeight + outerHeight - innerHeight");
    driver.manage().window().setSize(new Dimension(WIDTH, (int) height));
    Files.write(
        Files.createDirectories(Build.HOME.resolve("src/it/target/screenshots"))
            .resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(program + " is not on the PATH."));
  }
}
