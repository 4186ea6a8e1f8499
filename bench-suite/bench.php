<?php

// A short tour of workloads/. Results go to standard output and times to standard error, so that
// `phpr --bench` can compare this script's output between engines.

function runWorkload(string $name, float $scale): void
{
    $argv = ["$name.php", $scale];
    require __DIR__ . "/workloads/$name.php";
}

$tour = [
    'mandelbrot', 'recursion', 'matrices', 'json_parser', 'word_counts',
    'ray_tracer', 'pipelines', 'generators', 'exceptions', 'megamorphic',
];
$scale = (float) ($argv[1] ?? 1) / 5;
$total = 0.0;
foreach ($tour as $name) {
    echo str_pad($name, 14);
    $start = microtime(true);
    runWorkload($name, $scale);
    $elapsed = microtime(true) - $start;
    $total += $elapsed;
    fprintf(STDERR, "%14s%.1f ms\n", '', $elapsed * 1000);
}
fprintf(STDERR, "%-14s%.1f ms\n", 'total', $total * 1000);
