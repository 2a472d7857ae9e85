//! The table of rules: kind, needles, pattern and a sample, which is the rule's test. The first match decides a
//! line's kind, and any match can give it a category. See docs/failure-rules.md.

use super::rule::Kind::*;
use super::rule::{Rule, rule};

#[rustfmt::skip]
pub(super) static RULES: &[Rule] = &[
    // Pi's tools, and the edit tools of extensions
    rule(Diagnostic, &["Could not find the exact", "Could not find edits["], r"^(Error: )?Could", "Could not find edits[1] in src/a.ts. The oldText must match exactly including all whitespace and newlines.").edit_mismatch(),
    rule(Message, &["to replace not found", "find expected lines"], "", "Failed to find expected lines in src/a.ts:").edit_mismatch(),
    rule(Diagnostic, &["Tool "], r"^Tool \S* not found$", "Tool search not found").environment(),
    rule(Diagnostic, &["not be downloaded"], r"is not available and", "fd is not available and could not be downloaded").environment(),
    rule(Diagnostic, &["failed for tool"], r"^Validation.*:$", "Validation failed for tool \"edit\":").with_next(),
    rule(Diagnostic, &["Working directory does"], r"^Working directory does not exist", "Working directory does not exist: /app"),
    rule(Noise, &["[Showing ", "(no output)"], r"^(\[Showing (lines|last) |\(no output\)$)", "[Showing lines 9-2008 of 2008. Full output: /tmp/pi-bash-1.log]"),

    // Lines that alarm or come last, and mean nothing
    rule(Noise, &["arning", "WARN", "npm warn", "npm notice"], r"^\s*(\S+ ){0,2}\[?(\w*[Ww]arning(\[\w+\]| \w+\d)?:|WARN(ING)?\b)|^(npm (warn|notice)|warning) ", "a.c:1:16: warning: unused variable 'error' [-Wunused-variable]"),
    rule(Noise, &["ebugger", "Node.js v", "Bun v", "info Visit"], r"^(Debugger (attached|listening)|Waiting for the debugger|Node\.js v\d|Bun v\d|info Visit)", "Waiting for the debugger to disconnect..."),
    rule(Noise, &["] ", "HEAD is now", "Set-Cookie"], r"^(\[\S+ (\S+ )?[0-9a-f]{7,}\] |HEAD is now at |Set-Cookie: )", "[main 4409252] Fix error TS2322: wrong type"),
    rule(Noise, &["--help", "hint: ", "note: "], r"^(Try|See|Run|Use) .*--help|^(hint|note): ", "Try 'ls --help' for more information."),
    rule(Noise, &["Broken pipe", "inary file", "Is a directory"], r"^\S+: .*(Broken pipe|binary file matches)$|^grep: .*Is a directory$", "grep: dist/app: binary file matches"),
    rule(Noise, &["type: ", "which: no ", "hash: "], r"\b(type|hash): \S+: not found$|which: no \S+ in", "bash: line 1: type: rg: not found"),
    rule(Noise, &["(ignored)", "# TODO", "# SKIP"], r"Error \d+ \(ignored\)$|^\s*not ok .*# (TODO|SKIP)", "make: [Makefile:4: clean] Error 1 (ignored)"),
    rule(Noise, &["find: ", "du: "], r"^(find|du): .*(Permission denied|not permitted)$", "find: '/lost+found': Permission denied"),
    rule(Noise, &["no job control", "terminal process group", "dependency resolver does not"], "", "ERROR: pip's dependency resolver does not currently take into account all the packages that are installed."),
    rule(Noise, &["go: "], r"^go: (downloading|added|upgraded|finding|found) ", "go: downloading github.com/pkg/errors v0.9.1"),
    rule(Noise, &["0 errors", "failing tests:", "● Console"], r"^✖ (\d+ problems? \(0 errors|failing tests:)|● Console$", "✖ 1 problem (0 errors, 1 warning)"),

    // Reports that unrelated failures share
    rule(Vague, &["expect("], r"^\s*(\w*[Ee]rror: )?expect\((received|jest\.fn\(\)|locator)\)\.", "    expect(received).toBe(expected) // Object.is equality"),
    rule(Compared, &["Expected", "expected: ", "left: "], r"^\s*([Ee]xpected( \w+)?|left): ", "    Expected: 2").with_next(),
    rule(Compared, &["Received"], r"^\s+Received has ", "    Received has value: undefined"),
    rule(FailedStep, &["npm error command", "npm ERR! command"], r"^npm \S+ command \S+ (-c|/d) ", "npm error command sh -c tsc --noEmit"),
    rule(Trailer, &["Command failed", "command failed", "Command exited", "ELIFECYCLE"], r"^\s*(\S+ ){0,2}(Command (failed|exited) with (exit )?code [1-9]|command failed$)|^\W*ELIFECYCLE", "error Command failed with exit code 1."),
    rule(Trailer, &["npm error", "npm ERR!"], r"^npm \S+( *$| (code|errno|syscall|path|workspace|location|signal|Lifecycle|A complete log|Exit status|Failed at|Test failed)\b|   )", "npm error Lifecycle script `check` failed with error:"),
    rule(Trailer, &["error: script", "ERR_PNPM_RECURSIVE", "run failed", "husky - "], r"^error: script .* exited|ERR_PNPM_RECURSIVE_\w+FAIL|ERROR +run failed|^husky - .*(failed|exited)", "husky - pre-commit script failed (code 2)"),
    rule(Trailer, &["error: "], r"^error: (could not compile|aborting due to|(doc)?test failed|Test failed|Type checking failed|failed to push some|build failed|subprocess-exited)", "error: could not compile `app` (bin \"app\") due to 1 previous error"),
    rule(Trailer, &["ld returned", "linker command failed", "build stopped"], "", "collect2: error: ld returned 1 exit status"),
    rule(FailedStep, &["*** ["], r"make(\[\d+\])?: \*\*\* \[", "make: *** [Makefile:2: all] Error 1"),
    rule(Trailer, &["BUILD FAIL", "Build FAILED", "Build failed", "error during build", "errors occurred!"], r"^\s*(\S+ )?(BUILD FAIL|Build FAILED|Build failed (in|with)|error during build:|Configuring incomplete)", "[INFO] BUILD FAILURE"),
    rule(Trailer, &["Found "], r"^Found [1-9]\d* errors?(\.| in .*)$", "Found 1 error in 1 file (checked 1 source file)"),
    rule(Trailer, &[" problem", "errors were emitted", "compiled with", "Failed to compile"], r"^✖ \d+ problem|× Some errors were|compiled with \d+ error|^Failed to compile", "✖ 2 problems (1 error, 1 warning)"),
    rule(Trailer, &[" failed", " error"], r"^=* ?(\d+ \w+, )*[1-9]\d* (failed|errors?)(, \d+ \w+)* in \d|^\s*(Tests?|Test (Suites|Files)):? +[1-9]\d* failed", "===== 1 failed, 3 passed in 0.04s ====="),
    rule(Trailer, &[" fail"], r"^\s*[1-9]\d* (failing|fail|failed)$|^(#|ℹ) fail [1-9]", "  1 failing"),
    rule(Trailer, &["FAIL", "Failed!"], r"^(test result: FAILED|FAILED (\(|\|)|FAILURES!|FAIL$|FAIL\t|Failed! +- )|^\s*FAIL +\S+( \([\d.]+ m?s\))?$", "test result: FAILED. 1 passed; 1 failed; 0 ignored"),
    rule(Trailer, &[" failure", "Failures: "], r"^\d+ (runs|examples?|tests?),.* [1-9]\d* (failure|error)|Tests( run)?: \d+,.* (Failures|Errors): [1-9]", "1 runs, 1 assertions, 1 failures, 0 errors, 0 skips"),
    rule(Trailer, &["exit status ", "Automatic merge failed", "not recoverable"], r"^(exit status [1-9]\d*$|Automatic merge|tar: Error)", "exit status 2"),
    rule(Trailer, &["[ERROR]"], r"^\[ERROR\]( *$| (COMPILATION ERROR|Failures:|Errors:|-> \[Help|\[Help|To see the full|Re-run Maven|For more information))", "[ERROR] COMPILATION ERROR :"),
    rule(Trailer, &["Unhandled Error", "Unhandled Rejection", "be reformatted"], r"^⎯.* Unhandled|^\d+ files? would be reformatted", "2 files would be reformatted"),

    // Tests that passed
    rule(PassedRun, &[" passed"], r"^=* ?\d+ passed\b|^\s*Tests:? +(\d+ \w+, )*\d+ passed|^(test result: ok\.|ok \|) \d+ passed|^\s+\d+ passed \(", "Tests:       1 passed, 1 total"),
    rule(PassedRun, &[" passing", "fail 0", "0 fail"], r"^\s*\d+ passing\b|^(#|ℹ) fail 0$|^ 0 fail$|^\d+ (runs|examples?|tests?),.* 0 failures", "  1 passing (3ms)"),
    rule(PassedRun, &["OK", "ok  \t", "PASS", "Passed!"], r"^(OK( \(.*\))?$|ok  \t|PASS$|Passed! +- )", "ok  \tapp/t\t0.005s"),
    rule(PassedRun, &["BUILD SUCCESS", "Failures: 0, Errors: 0", "100% tests passed"], "", "BUILD SUCCESSFUL in 2s"),
    rule(PassedTest, &["✓", "✔", "PASS", "(pass)", "... ok"], r"^\s*(✓|✔|(--- )?PASS\b|\(pass\))|(PASSED( +\[.*)?|\.\.\. ok)$", " ✓ log.test.mjs (1 test) 13ms"),

    // Tests that failed
    rule(FailedTest, &["FAILED ", "ERROR "], r"^(FAILED|ERROR) \S+\.py\b(::| - |$)", "FAILED test_a.py::test_adds - assert 1 == 2"),
    rule(FailedTest, &["FAIL: ", "ERROR: "], r"^(FAIL|ERROR): \w+ \([\w.]+\)|^\s*--- FAIL: ", "--- FAIL: TestAdds (0.00s)"),
    rule(FailedTest, &[" FAILED"], r"^(\S.* \.\.\.|\S+::\S+|\S.* > .*) FAILED( |$)", "test adds ... FAILED"),
    rule(FailedTest, &["FAIL ", "(fail) ", "not ok "], r"^\s*(FAIL +\S.* (>|\[) |\(fail\) |not ok \d)", " FAIL  add.test.mjs > adds"),
    rule(FailedTest, &["✕ ", "● ", "✖ ", "× "], r"^\s+✕ |^  ● |^\s*(✖|×) .*\dms\)?$", "  ● adds"),
    rule(FailedTest, &["<<< ", "[  FAILED  ]", "rspec ./", "  Failed "], r"<<< (FAILURE|ERROR)!$|^\[  FAILED  \] \w+[./]|^rspec \./|^  Failed \S.* \[.*s\]$", "  Failed App.Tests.Adds [12 ms]"),
    rule(FailedTest, &[") Failure:", ") Error:"], r"^\s*\d+\) \w+:$", "  1) Failure:").below(),
    rule(FailedTest, &["FAIL ["], r"^\s+FAIL \[ *[\d.]+s\] ", "        FAIL [   0.029s] (1/1) app adds"),
    rule(Assertion, &["E  "], r"^E {2,7}[A-Za-z_]", "E       assert 1 == 2"),
    rule(Assertion, &["Expected values to be"], r"^\s*(AssertionError.*: )?Expected values to be.*:$", "  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:").with_next(),
    rule(Assertion, &["Assertion", "ComparisonFailure"], r"^\s*([\w.]+\.)?(Assertion(Failed)?Error|ComparisonFailure)( \[\w+\])?: |: Assertion .* failed\.$|^Assertion failed: ", "AssertionError: expected 1 to be 2 // Object.is equality"),
    rule(Assertion, &["Failed asserting", "Failure/Error:", "Assert."], r"^\s*(Failed asserting that |Failure/Error: |Assert\.\w+(\(\) Failure| failed))", "Failed asserting that 1 is identical to 2."),
    rule(TestLog, &["_test.go:"], r"^\s+\S+_test\.go:\d+: ", "    add_test.go:3: got 1, want 2"),

    // JavaScript and TypeScript
    rule(Diagnostic, &["error TS", " [ERROR]: "], r"(^|: | - )error TS\d+: |^(error: )?TS\d+ \[ERROR\]", "a.ts:1:7 - error TS2322: Type 'string' is not assignable to type 'number'."),
    rule(Diagnostic, &["  error  ", "  Error: "], r"^\s*\d+:\d+ +[Ee]rror:? ", "  1:7  error    'a' is assigned a value but never used  no-unused-vars"),
    rule(Diagnostic, &["  × "], r"^  × \S", "  × Using == may be unsafe if you are relying on type coercion."),
    rule(Diagnostic, &["✘ [ERROR]", "[UNRESOLVED_", "[PARSE_ERROR]", "[MISSING_EXPORT]", "Rollup failed to"], "", "✘ [ERROR] Could not resolve \"./gone.js\""),
    rule(Diagnostic, &["Module not found: ", "Type error: ", "Code style issues"], r"^(Module not found: |Type error: |\[warn\] Code style)", "Module not found: Error: Can't resolve './gone.js' in '/app'"),
    rule(Message, &["fetch failed"], r"^TypeError: fetch failed$", "TypeError: fetch failed").detail("[cause]"),
    rule(Diagnostic, &["ERR_PNPM_"], r"^\W*ERR_PNPM_\w+\W+\w", " ERR_PNPM_NO_SCRIPT  Missing script: gone"),
    rule(Message, &["npm error ", "npm ERR! "], r"^npm ", "npm error Missing script: \"gone\""),
    rule(Message, &["error "], r#"^error (Command "|An unexpected error|Couldn't find|Error: |\S+@\S+: )"#, "error Command \"gone\" not found."),
    rule(Message, &["No test files found", "No tests found"], r"^No test.*code 1", "No test files found, exiting with code 1"),

    // Python
    rule(Vague, &["Traceback (most"], r"^\s*Traceback", "Traceback (most recent call last):"),
    rule(Diagnostic, &[".py:", ".pyi:"], r"^\S+\.pyi?:\d+:\d+: [A-Z]+\d{3,4}:? ", "m.py:1:8: F401 [*] `os` imported but unused"),
    rule(Diagnostic, &[" [*] "], r"^[A-Z]+\d{3,4} \[\*\] ", "F401 [*] `os` imported but unused"),
    rule(Hint, &["E1", "E2", "E3", "E4", "E5", "E7", "E9", "F4", "F5", "F6", "F8", "B0", "B9", "UP0", "SIM1", "RUF0"], r"^[A-Z]{1,3}\d{3} \S", "F821 Undefined name `x`"),
    rule(Message, &["ould reformat", "ould be reformatted"], r"^([Ww]ould reformat|unformatted: )", "unformatted: File would be reformatted").detail("-->"),
    rule(Message, &["No module named"], r"^\S*python[\w.]*: No", "/usr/bin/python3: No module named pip"),
    rule(Message, &["No solution found"], r"^\s*(error:|×) ", "error: No solution found when resolving dependencies").with_next(),

    // Rust and Go
    rule(Diagnostic, &["mismatched types"], r"^error\[E0308\]: mismatched types$", "error[E0308]: mismatched types").detail("expected "),
    rule(Diagnostic, &["error[E"], r"(^|: )error\[E\d+\]: ", "error[E0425]: cannot find value `x` in this scope"),
    rule(Diagnostic, &["Diff in "], r"^Diff in \S+\.rs(:| at line )\d+:$", "Diff in /app/src/main.rs:1:"),
    rule(Message, &["Caused by:"], r"^Caused by:$", "Caused by:").below(),
    rule(Assertion, &[" panicked at "], r"^\s*thread '.*:\d+:$", "thread 'adds' (10597) panicked at t.rs:1:20:").with_next(),
    rule(Assertion, &[" panicked at '", "overflowed its stack"], r"^thread '", "thread 'main' panicked at 'no port', src/main.rs:2:5"),
    rule(Diagnostic, &[".go:"], r"^(vet: )?\S+\.go:\d+:\d+: ", "b/b.go:2:23: undefined: x"),
    rule(Assertion, &["panic: ", "fatal error: "], r"^(panic|fatal error): ", "panic: runtime error: index out of range [1] with length 0"),
    rule(Message, &["go: ", "directory not found", "no Go files", "is not in std"], r"^go: .*(cannot|not found|no such|invalid|unknown|missing|requires go|needed|error)|^(stat |no Go files in |package \S+ is not in std)", "go: cannot find main module, but found .git/config in /app"),

    // Java, Kotlin, C, C++ and .NET
    rule(Diagnostic, &["cannot find symbol"], r"\.java:\S+ (error: )?cannot", "A.java:1: error: cannot find symbol").detail("symbol:"),
    rule(Diagnostic, &[".java:[", ".kt:", ".kts:"], r"^(\[ERROR\] .*\.java:\[\d|e: )", "[ERROR] /app/src/A.java:[3,9] ';' expected"),
    rule(Diagnostic, &[": error", ": fatal error", " - error: ", ": ERROR: "], r"\S[:(]\d+([:,]\d+)*\)?(: (fatal )?(error|ERROR)( [A-Z]+\d+)?| - error): | : (fatal )?error( [A-Z]+\d+)? ?: ", "P.cs(1,26): error CS0103: The name 'x' does not exist in the current context"),
    rule(Diagnostic, &["undefined reference to", "multiple definition of", "undefined symbol: "], r": (undefined|multiple) ", "l.c:(.text+0xa): undefined reference to `f'"),
    rule(Diagnostic, &["Undefined symbols for", "CMake Error"], r"^(Undefined|CMake).*:$", "CMake Error at CMakeLists.txt:3 (add_subdirectory):").with_next(),
    rule(Message, &["* What went wrong", "rake aborted!", "rails aborted!"], r"^(\* What went wrong:|(bin/)?ra\w+ aborted!)$", "* What went wrong:").below(),
    rule(Message, &["make: ", "make["], r"^g?make(\[\d+\])?: [\w.+-]+: (No such file or directory|Command not found)$", "make: cppcheck: No such file or directory").environment(),
    rule(Diagnostic, &[": *** "], r"^(\S*make(\[\d+\])?|\S*[Mm]akefile:\d+): \*\*\* .*Stop\.$", "make: *** No rule to make target 'gone'.  Stop."),
    rule(Message, &["ld: "], r"^(\S*/)?ld: (cannot find|library .*not found)", "/usr/bin/ld: cannot find -lssl: No such file or directory").environment(),
    rule(Assertion, &["Sanitizer: "], r"^==\d+==ERROR", "==41==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010"),
    rule(Assertion, &["terminate called"], r"^terminate called", "terminate called after throwing an instance of 'std::runtime_error'").with_next(),
    rule(Message, &["Exception in thread", "Unhandled exception", "Caused by: "], r"^(Exception in thread .|Unhandled exception\. |Caused by: )", "Exception in thread \"main\" java.lang.IllegalStateException: no port"),
    rule(Message, &["[ERROR] ", "CMake Error: "], r"^(\[ERROR\] (Failed to execute|The goal|Unknown lifecycle|No plugin found|Plugin )|CMake)", "[ERROR] Failed to execute goal on project app: Could not resolve dependencies"),

    // Ruby and PHP
    rule(Message, &[":in "], r"^\S.*:\d+:in [`'].*': .*\([A-Z][\w:]+\)$", "r.rb:1:in 'Object#f': undefined method 'foo' for nil (NoMethodError)"),
    rule(Diagnostic, &[": syntax error"], r"\.rb:\d+: syntax error", "r.rb:3: syntax error, unexpected end-of-input"),
    rule(Message, &["Could not find gem", "Could not locate Gemfile"], r"^Could", "Could not find gem 'rails' in locally installed gems.").environment(),
    rule(Message, &["Fatal error: ", "Parse error: ", "Could not open input"], r"^(PHP )?(Fatal|Parse|Could)", "Parse error: syntax error, unexpected token \";\" in q.php on line 1"),

    // git, gh and Docker
    rule(Diagnostic, &["CONFLICT (", "rejected]"], r"^(CONFLICT | ! \[)", "CONFLICT (content): Merge conflict in f"),
    rule(Message, &["fatal: "], r"^fatal: ", "fatal: not a git repository (or any of the parent directories): .git"),
    rule(Hint, &["nothing to commit", "added to commit"], r"^no", "nothing added to commit but untracked files present (use \"git add\" to track)"),
    rule(Message, &["Author identity unknown", "please run:  gh auth", "not logged into any"], r"^(Author|To get|You are)", "To get started with GitHub CLI, please run:  gh auth login").environment(),
    rule(Message, &["(HTTP ", "GraphQL: ", "HTTP 4", "HTTP 5"], r"^(gh: .*\(HTTP [45]|(.* failed: )?GraphQL: |HTTP [45]\d\d: )", "gh: Not Found (HTTP 404)"),
    rule(Message, &["connect to the Docker", "connect to the docker"], r"(?i)^(\S+ )?(cannot|failed|permission)", "Cannot connect to the Docker daemon at unix:///run/docker.sock. Is the docker daemon running?").environment(),
    rule(Message, &["response from daemon", "failed to solve", "docker: "], r"^(Error response|failed to solve|docker: \S+ )", "docker: Error response from daemon: port is already allocated."),

    // HTTP clients
    rule(Message, &["curl: ("], r"(^|\s)curl: \(([^2]|2[^3])", "curl: (7) Failed to connect to 127.0.0.1 port 8080 after 0 ms: Couldn't connect to server"),
    rule(Message, &[" ERROR 4", " ERROR 5", "... failed: "], r" ERROR \d{3}: |^(Connecting|Resolving) .*failed: ", "2030-01-02 03:04:05 ERROR 404: Not Found.").http(),
    rule(Message, &["HTTP/"], r"^(< |  )?HTTP/[\d.]+ [45]\d\d\b", "HTTP/1.1 500 Internal Server Error").detail("{\"").http(),
    rule(Message, &["\"error\": {", "\"errors\": ["], r#"^ {1,4}"errors?": [{\[]$"#, "  \"error\": {").detail("\"message\"").http(),
    rule(Message, &["\"error"], r#"^(\{[^{\[]*| {1,4})"errors?": ?("[^"]|\{ ?"|\[ ?[{"])"#, r#"{"type":"error","error":{"message":"Unknown model"}}"#).http(),
    rule(Message, &["\"status", "\"code\""], r#"^(\{[^{\[]*| {1,4})"(status(_?[cC]ode)?|code)": ?"?[45]\d\d\b"#, r#"{"message":"Bad credentials","status":"401"}"#).http(),
    rule(Message, &["\"detail\"", "\"message\""], r#"^(\{| {1,4})"(detail|message)": ?"(Not Found|Not authenticated|Unauthorized|Forbidden|Bad credentials|Method Not Allowed|Internal Server Error|API rate limit)"#, r#"{"detail":"Not Found"}"#).http(),
    rule(Message, &["<title>4", "<title>5", "<pre>Cannot ", "<p>Error code: ", "404: Not Found", "404 page not", "Internal Server Error"], r"<title>[45]\d\d [A-Z]|^\s*(<pre>Cannot [A-Z]+ /|<p>Error code: )|^(404|Internal Server Error$)", "<html><head><title>502 Bad Gateway</title></head></html>").http(),
    rule(Message, &["40", "41", "42", "50", "000"], r"^((HTTP|(?i:(http.)?(status|code)))[ :=]*)?(4[012]\d|50\d|000)$", "HTTP 503").http_status(),

    // Shells and the usual utilities
    rule(Message, &["not found"], r"^\S+ (\S+ ){0,3}\S+: (command )?not found$|^\S+ command not found: ", "bash: line 1: rg: command not found").environment(),
    rule(Message, &["is not recognized as"], r"as (an internal or external|(a|the) name of a cmdlet)", "rg: The term 'rg' is not recognized as a name of a cmdlet, function, script file, or executable program.").environment(),
    rule(Message, &["env: ", "bad interpreter", "loading shared libraries", "Library not loaded"], r"^(\S*/)?env: \S+: No such|: (bad interpreter|error while loading|Library not loaded)", "/usr/bin/env: 'python': No such file or directory").environment(),
    rule(Message, &["sh: ", "zsh:", ": line ", "(eval):"], r"^(\S*/)?((ba|da|z)?sh: (-c: |eval: )?(line )?\d+|zsh:\w*|\(eval\):\w+|\S+\.sh: line \d+): |^(\S*/)?(ba|z)sh: \S+ ", "bash: -c: line 1: unexpected EOF while looking for matching `\"'"),
    rule(Message, &["Segmentation fault", "core dumped", "Abort trap", "Bus error"], r"^(Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point)", "Segmentation fault (core dumped)"),
    rule(Message, &["Line |"], r"^Line \|$", "Line |").below_underline(),
    rule(Message, &["Get-", "Set-", "New-", "Remove-", "Copy-", "Move-", "Import-", "Invoke-", "Start-", "Stop-", "Select-"], r"^(Get|Set|New|Remove|Copy|Move|Import|Invoke|Start|Stop|Select)-[A-Z]\w+ ?: \S", "Get-Content : Cannot find path 'C:\\app\\gone' because it does not exist."),
    rule(Message, &[" : Cannot ", "cannot find the ", "Access is denied", "valid statement separator"], r"^(\w+ : Cannot |The system cannot|Access is denied|The token )", "The token '&&' is not a valid statement separator in this version."),
    rule(Trailer, &["+ CategoryInfo"], r"^\s+\+ CategoryInfo +: ([^N]|Not[^S])", "    + CategoryInfo          : ObjectNotFound: (gone:String) [], CommandNotFoundException"),
    rule(Noise, &["+ CategoryInfo", "+ FullyQualifiedErrorId"], "", "    + FullyQualifiedErrorId : NativeCommandError"),
    rule(Message, &["regex parse error:"], r"^(rg: )?regex parse error:$", "regex parse error:").detail("error: "),
    rule(Message, &["grep: ", "rg: ", "sed: ", "awk: ", "jq: ", "xargs: ", "wget: ", "sudo: ", "mkdir: ", "chmod: ", "rsync: ", "ssh: ", "tar: This", "git: '"], r"^(\S*/)?([ef]?grep|rg|sed|g?awk|jq|xargs|wget|sudo|mkdir|chmod|rsync|ssh|tar|git): \S+ ", "grep: parentheses not balanced"),
    rule(Message, &["No such file", "Permission denied", "not permitted", "a directory", "File exists", "not empty", "No space left", "Read-only file"], r"^[\w./@+-]+: (.*(: |\] ))?(No such file or directory|Permission denied|Operation not permitted|(Is|Not|is) a directory|File exists|Directory not empty|No space left on device|Read-only file system)( \(.*\))?\.?$", "ls: cannot access 'gone': No such file or directory"),
    rule(Message, &[" option", ": cannot ", "missing operand", "unknown p", "paths must"], r"^[\w./-]+: ((invalid|illegal|unrecognized|unknown) option|cannot (open|stat|access|create|remove|move|overwrite)|missing operand|(\S+: )?unknown (primary|predicate)|paths must precede)", "ls: illegal option -- -"),
    rule(Message, &["FAILED at ", "parse error: "], r"^(Hunk #\d+ FAILED|parse error: )", "Hunk #1 FAILED at 12."),

    // Exceptions and error messages of any language
    rule(Message, &["Error", "Exception"], r"^\s*(Uncaught )?([a-z_][\w.]*\.|[\w.]+(\.|::))?([A-Z]\w*(Error|Exception)|Error)( \[\w+\])?: +[^\s{(]($|.*[^,;{]$)|^[\w.]*(Error|Exception)( \[\w+\])?: +\S", "TypeError: Cannot read properties of null (reading 'x')"),
    rule(Message, &["error: ", "ERROR: ", "FATAL: ", "E: "], r"^([\w./+-]+: )?(fatal )?error: \S|^(ERROR|FATAL|E): +\S", "error: pathspec 'gone' did not match any file(s) known to git"),

    // The environment, in whatever line reports it
    rule(Hint, &["Cannot find module", "Cannot find package", "t resolve ", "resolve import"], r#"(module|package|resolve|import) ['"](@\w|[a-z_][\w.-]*['"/])"#, "Cannot find module 'left-pad' from 'a.test.js'").environment(),
    rule(Hint, &["No module named"], r"named '?\w", "setup failed: No module named 'yaml'").environment(),
    rule(Hint, &["cannot load such file"], r"-- \w", "cannot load such file -- rails").environment(),
    rule(Hint, &["no required module", "no valid module file", "can't find crate", "no such command", "ClassNotFoundException", "Could NOT find", "executable file not found", "externally-managed", "xecutable doesn't exist", "command not found"], "", "-- Could NOT find OpenSSL (missing: OPENSSL_INCLUDE_DIR)").environment(),
    rule(Hint, &["spawn", "linker `", "Command \""], r#"spawn(Sync)? \S+ ENOENT|(linker `\S+`|Command "\S+") not found"#, "spawn ffmpeg ENOENT").environment(),
    rule(Hint, &["KeyError: "], r"KeyError: '[A-Z_]*(KEY|TOKEN|SECRET|PASSWORD)'", "no setting, KeyError: 'API_KEY'").environment(),
    rule(Hint, &["ermission denied", "EACCES", "EPERM", "not permitted", "ccess is denied", "ccess denied", "password is required", "are you root", "not accessible by"], "", "EACCES: permission denied, open '/etc/hosts'").environment(),
    rule(Hint, &["Unauthorized", "Forbidden", "Bad credentials", "uthentication failed", "uthentication required", "authentication_error", "could not read Username", "locate credentials", "ENEEDAUTH"], "", "remote: Authentication failed").environment(),
    rule(Hint, &["401", "403"], r"(HTTP\S*|error:|ERROR|status( code)?) 40[13]\b", "request ended with status 401").environment(),
    rule(Hint, &["API key", "api key", "api_key", "api-key", "_KEY", "_TOKEN"], r"(?i)\b(missing|no|invalid|incorrect)\b.*(key|token)|(key|token).*\b(not set|missing|required|not found|must be set)", "OPENAI_API_KEY is not set").environment(),

    // Last resorts, for the cause of a run that is known to have failed
    rule(Hint, &["ERROR", "FATAL", "CRITICAL", "FAIL", "Error", "rror:", "Fatal", "fatal", "ailed", "✗", "❌"], r"\b(ERROR|FATAL|CRITICAL|FAIL(ED)?|[Ff]atal|[Ff]ailed (to|with))\b|[Ee]rror:|^\s*(Error|Failed|✗|❌)|[a-z] failed(:|\.?$)", "03:04:05 [ERROR] the queue is full"),
    rule(Hint, &["annot ", "ould not ", "nable to ", "not found", "not exist", "No such", "refused", "timed out", "nvalid ", "Unknown "], "", "could not reach the database"),
];
