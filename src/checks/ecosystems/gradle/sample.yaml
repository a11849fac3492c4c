# A sample project for ../conformance.test.ts, which explains the fields. The runs were recorded from the real tools.
# The libraries' stack frames and the reports' system properties are left out.

files:
  build.gradle: |
    plugins { id 'java' }
    repositories { mavenCentral() }
    dependencies { testImplementation 'junit:junit:4.13.2' }
  settings.gradle: |
    rootProject.name = 'shop'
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
  build: gradle testClasses --continue
  test: gradle test --continue

kinds:
  source: [src/main/java/shop/Sum.java, src/test/java/shop/SumTest.java]
  manifests: [build.gradle, settings.gradle]
  locks: []
  settings: []

rejected:
  - path: build.gradle
    from: repositories
    to: "test.ignoreFailures = true\nrepositories"
    why: changes the setting `ignoreFailures`
  - path: gradle.properties
    to: org.gradle.jvmargs=-da
    why: adds settings of the checks
  - path: src/test/java/shop/SumTest.java
    from: assertEquals(3
    to: assertEquals(-1
    why: src/test/java/shop/SumTest.java

runs:
  - command: "gradle test --continue"
    exitCode: 1
    output: |
      To honour the JVM settings for this build a single-use Daemon process will be forked. For more on this, please refer to https://docs.gradle.org/9.3.1/userguide/gradle_daemon.html#sec:disabling_the_daemon in the Gradle documentation.
      Daemon will be stopped at the end of the build
      > Task :compileJava
      > Task :processResources NO-SOURCE
      > Task :classes
      > Task :compileTestJava
      > Task :processTestResources NO-SOURCE
      > Task :testClasses

      > Task :test

      SumTest > adds FAILED
          java.lang.AssertionError at SumTest.java:4

      3 tests completed, 1 failed, 1 skipped

      > Task :test FAILED

      FAILURE: Build failed with an exception.

      * What went wrong:
      Execution failed for task ':test'.
      > There were failing tests. See the report at: file://build/reports/tests/test/index.html

      * Try:
      > Run with --scan to get full insights from a Build Scan (powered by Develocity).

      BUILD FAILED in 1m
      3 actionable tasks: 3 executed
    reports:
      ./build/test-results/test/TEST-shop.SumTest.xml: |
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuite name="shop.SumTest" tests="3" skipped="1" failures="1" errors="0" timestamp="2026-12-31T06:39:07.658Z" hostname="vm" time="0.142">
          <properties/>
          <testcase name="addsZero" classname="shop.SumTest" time="0.027"/>
          <testcase name="adds" classname="shop.SumTest" time="0.066">
            <failure message="java.lang.AssertionError: expected:&lt;3&gt; but was:&lt;-1&gt;" type="java.lang.AssertionError">java.lang.AssertionError: expected:&lt;3&gt; but was:&lt;-1&gt;
        	at shop.SumTest.adds(SumTest.java:4)
        </failure>
          </testcase>
          <testcase name="later" classname="shop.SumTest" time="0.0">
            <skipped/>
          </testcase>
          <system-out><![CDATA[]]></system-out>
          <system-err><![CDATA[]]></system-err>
        </testsuite>
    tests:
      - fail src/test/java/shop/SumTest.java shop.SumTest > adds
      - pass src/test/java/shop/SumTest.java shop.SumTest > addsZero
      - skip src/test/java/shop/SumTest.java shop.SumTest > later
  - command: "gradle testClasses --continue"
    exitCode: 1
    output: |
      To honour the JVM settings for this build a single-use Daemon process will be forked. For more on this, please refer to https://docs.gradle.org/9.3.1/userguide/gradle_daemon.html#sec:disabling_the_daemon in the Gradle documentation.
      Daemon will be stopped at the end of the build

      > Task :compileJava
      src/main/java/shop/Sum.java:2: error: cannot find symbol
      class Sum { static int add(int a, int b) { return a - c; } }
                                                            ^
        symbol:   variable c
        location: class Sum
      1 error

      > Task :compileJava FAILED
      > Task :processResources NO-SOURCE
      > Task :processTestResources NO-SOURCE

      [Incubating] Problems report is available at: file://build/reports/problems/problems-report.html

      FAILURE: Build failed with an exception.

      * What went wrong:
      Execution failed for task ':compileJava'.
      > Compilation failed; see the compiler output below.
        src/main/java/shop/Sum.java:2: error: cannot find symbol
        class Sum { static int add(int a, int b) { return a - c; } }
                                                              ^
          symbol:   variable c
          location: class Sum
        1 error

      * Try:
      > Check your code and dependencies to fix the compilation error(s)
      > Run with --scan to get full insights from a Build Scan (powered by Develocity).

      BUILD FAILED in 38s
      1 actionable task: 1 executed
    findings:
      - src/main/java/shop/Sum.java:2
