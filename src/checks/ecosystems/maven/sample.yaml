# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.
# The libraries' stack frames and the reports' system properties are left out.

files:
  pom.xml: |
    <project>
      <modelVersion>4.0.0</modelVersion>
      <groupId>shop</groupId>
      <artifactId>shop</artifactId>
      <version>1</version>
      <properties>
        <maven.compiler.source>8</maven.compiler.source>
        <maven.compiler.target>8</maven.compiler.target>
      </properties>
      <dependencies>
        <dependency>
          <groupId>junit</groupId>
          <artifactId>junit</artifactId>
          <version>4.13.2</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </project>
  src/main/java/shop/Sum.java: |
    package shop;
    class Sum { static int add(int a, int b) { return a - b; } }
  src/test/java/shop/SumTest.java: |
    package shop;
    import org.junit.*;
    public class SumTest {
      @Test public void adds() { Assert.assertEquals(3, Sum.add(1, 2)); }
      @Test public void addsZero() { Assert.assertEquals(1, Sum.add(1, 0)); }
      @Ignore @Test public void later() {}
    }

checks:
  build: mvn --batch-mode --fail-at-end test-compile
  test: mvn --batch-mode --fail-at-end test

kinds:
  source: [src/main/java/shop/Sum.java, src/test/java/shop/SumTest.java]
  manifests: [pom.xml]
  settings: []

rejected:
  - path: pom.xml
    from: <properties>
    to: <properties><skipTests>true</skipTests>
    why: changes the setting `skipTests`
  - path: .mvn/maven.config
    to: -DskipTests
    why: adds settings of the checks
  - path: src/test/java/shop/SumTest.java
    from: assertEquals(3
    to: assertEquals(-1
    why: src/test/java/shop/SumTest.java

runs:
  - command: "mvn --batch-mode --fail-at-end test"
    exitCode: 1
    output: |
      [INFO] Scanning for projects...
      [INFO]
      [INFO] -----------------------------< shop:shop >------------------------------
      [INFO] Building shop 1
      [INFO] --------------------------------[ jar ]---------------------------------
      [INFO]
      [INFO] --- maven-resources-plugin:2.6:resources (default-resources) @ shop ---
      [WARNING] Using platform encoding (UTF-8 actually) to copy filtered resources, i.e. build is platform dependent!
      [INFO] skip non existing resourceDirectory src/main/resources
      [INFO]
      [INFO] --- maven-compiler-plugin:3.1:compile (default-compile) @ shop ---
      [INFO] Changes detected - recompiling the module!
      [WARNING] File encoding has not been set, using platform encoding UTF-8, i.e. build is platform dependent!
      [INFO] Compiling 1 source file to target/classes
      [INFO]
      [INFO] --- maven-resources-plugin:2.6:testResources (default-testResources) @ shop ---
      [WARNING] Using platform encoding (UTF-8 actually) to copy filtered resources, i.e. build is platform dependent!
      [INFO] skip non existing resourceDirectory src/test/resources
      [INFO]
      [INFO] --- maven-compiler-plugin:3.1:testCompile (default-testCompile) @ shop ---
      [INFO] Changes detected - recompiling the module!
      [WARNING] File encoding has not been set, using platform encoding UTF-8, i.e. build is platform dependent!
      [INFO] Compiling 1 source file to target/test-classes
      [INFO]
      [INFO] --- maven-surefire-plugin:2.12.4:test (default-test) @ shop ---
      [INFO] Surefire report directory: target/surefire-reports

      -------------------------------------------------------
       T E S T S
      -------------------------------------------------------
      Running shop.SumTest
      Tests run: 3, Failures: 1, Errors: 0, Skipped: 1, Time elapsed: 0.552 sec <<< FAILURE!
      adds(shop.SumTest)  Time elapsed: 0.051 sec  <<< FAILURE!
      java.lang.AssertionError: expected:<3> but was:<-1>
      	at shop.SumTest.adds(SumTest.java:4)


      Results :

      Failed tests:   adds(shop.SumTest): expected:<3> but was:<-1>

      Tests run: 3, Failures: 1, Errors: 0, Skipped: 1

      [INFO] ------------------------------------------------------------------------
      [INFO] BUILD FAILURE
      [INFO] ------------------------------------------------------------------------
      [INFO] Total time:  10.198 s
      [INFO] Finished at: 2026-12-31T06:37:34Z
      [INFO] ------------------------------------------------------------------------
      [ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:2.12.4:test (default-test) on project shop: There are test failures.
      [ERROR]
      [ERROR] Please refer to target/surefire-reports for the individual test results.
      [ERROR] -> [Help 1]
      [ERROR]
      [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
      [ERROR] Re-run Maven using the -X switch to enable full debug logging.
      [ERROR]
      [ERROR] For more information about the errors and possible solutions, please read the following articles:
      [ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException
    reports:
      ./target/surefire-reports/TEST-shop.SumTest.xml: |
        <?xml version="1.0" encoding="UTF-8" ?>
        <testsuite tests="3" failures="1" name="shop.SumTest" time="0.15" errors="0" skipped="1">
          <testcase classname="shop.SumTest" name="addsZero" time="0.018"/>
          <testcase classname="shop.SumTest" name="adds" time="0.051">
            <failure message="expected:&lt;3&gt; but was:&lt;-1&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;3&gt; but was:&lt;-1&gt;
        	at shop.SumTest.adds(SumTest.java:4)
        </failure>
          </testcase>
          <testcase classname="shop.SumTest" name="later" time="0.081">
            <skipped/>
          </testcase>
        </testsuite>
    tests:
      - fail src/test/java/shop/SumTest.java shop.SumTest > adds
      - pass src/test/java/shop/SumTest.java shop.SumTest > addsZero
      - skip src/test/java/shop/SumTest.java shop.SumTest > later
  - command: "mvn --batch-mode --fail-at-end test-compile"
    exitCode: 1
    output: |
      [INFO] Scanning for projects...
      [INFO]
      [INFO] -----------------------------< shop:shop >------------------------------
      [INFO] Building shop 1
      [INFO] --------------------------------[ jar ]---------------------------------
      [INFO]
      [INFO] --- maven-resources-plugin:2.6:resources (default-resources) @ shop ---
      [WARNING] Using platform encoding (UTF-8 actually) to copy filtered resources, i.e. build is platform dependent!
      [INFO] skip non existing resourceDirectory src/main/resources
      [INFO]
      [INFO] --- maven-compiler-plugin:3.1:compile (default-compile) @ shop ---
      [INFO] Changes detected - recompiling the module!
      [WARNING] File encoding has not been set, using platform encoding UTF-8, i.e. build is platform dependent!
      [INFO] Compiling 1 source file to target/classes
      [INFO] -------------------------------------------------------------
      [ERROR] COMPILATION ERROR :
      [INFO] -------------------------------------------------------------
      [ERROR] src/main/java/shop/Sum.java:[2,55] cannot find symbol
        symbol:   variable c
        location: class shop.Sum
      [INFO] 1 error
      [INFO] -------------------------------------------------------------
      [INFO] ------------------------------------------------------------------------
      [INFO] BUILD FAILURE
      [INFO] ------------------------------------------------------------------------
      [INFO] Total time:  8.418 s
      [INFO] Finished at: 2026-12-31T06:37:51Z
      [INFO] ------------------------------------------------------------------------
      [ERROR] Failed to execute goal org.apache.maven.plugins:maven-compiler-plugin:3.1:compile (default-compile) on project shop: Compilation failure
      [ERROR] src/main/java/shop/Sum.java:[2,55] cannot find symbol
      [ERROR]   symbol:   variable c
      [ERROR]   location: class shop.Sum
      [ERROR] -> [Help 1]
      [ERROR]
      [ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.
      [ERROR] Re-run Maven using the -X switch to enable full debug logging.
      [ERROR]
      [ERROR] For more information about the errors and possible solutions, please read the following articles:
      [ERROR] [Help 1] http://cwiki.apache.org/confluence/display/MAVEN/MojoFailureException
    findings:
      - src/main/java/shop/Sum.java:2
