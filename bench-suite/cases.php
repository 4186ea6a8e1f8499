<?php
// Timing a script's own cases on other engines. A case is a size and a function of it, and each run is a process.

/** The sizes of the cases that the command line asks for. In a process that `measure` started, runs one and exits. */
function chosenCases(array $cases, array $arguments): array
{
    if (($arguments[1] ?? '') === '--case') {
        $start = hrtime(true);
        $result = $cases[$arguments[2]][1]((int) $arguments[3]);
        exit(json_encode([hrtime(true) - $start, $result]));
    }
    $isChosen = fn ($name) => preg_match('~' . ($arguments[3] ?? '') . '~', $name);
    $chosen = count($arguments) < 3 ? [] : array_filter($cases, $isChosen, ARRAY_FILTER_USE_KEY);
    if (!$chosen) {
        fwrite(STDERR, 'Usage: ' . basename($arguments[0]) . " PHPR PHP [PATTERN OF SOME CASE'S NAME]\n");
        exit(2);
    }
    return array_map(fn ($case) => $case[0], $chosen);
}

/**
 * For each engine, the least time of three interleaved runs, in milliseconds by the script's own clock, and the result.
 * An engine that fails or is stopped has no result.
 */
function measure(array $engines, string $case, int $size): array
{
    $arguments = implode(' ', array_map(escapeshellarg(...), [get_included_files()[0], '--case', $case, $size]));
    [$runs, $failed] = [[], []];
    for ($round = 0; $round < 3; $round++) {
        foreach (array_diff_key($engines, $failed) as $index => $engine) {
            $run = json_decode((string) shell_exec("$engine -d memory_limit=-1 -d max_execution_time=5 $arguments 2>/dev/null"));
            if ($run === null) {
                $failed[$index] = [INF, null];
            } else {
                $runs[$index][] = [max($run[0], 1) / 1e6, $run[1]];
            }
        }
    }
    return array_map(fn ($index) => $failed[$index] ?? min($runs[$index]), array_keys($engines));
}
