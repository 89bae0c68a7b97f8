package io.weft.it.browser;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.it.rig.Build;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.rules.ExternalResource;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/**
 * A headless Chromium, from the PATH. Afterwards it fails the test if a page has logged an error.
 */
final class Browser extends ExternalResource {
  private static final int WIDTH = 1280;

  private ChromeDriver driver;

  @Override
  protected void before() {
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
    options.setCapability("goog:loggingPrefs", Map.of("browser", "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
  }

  @Override
  protected void after() {
    try {
      assertThat(driver.manage().logs().get("browser").getAll()).as("the console").isEmpty();
    } finally {
      driver.quit();
    }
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
