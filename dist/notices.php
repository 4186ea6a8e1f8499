<?php

// cargo metadata | phpr notices.php: prints the licence of each crate of others that is linked into phpr.

$metadata = json_decode(stream_get_contents(STDIN), flags: JSON_THROW_ON_ERROR);
$packages = array_column($metadata->packages, null, 'id');
$nodes = array_column($metadata->resolve->nodes, null, 'id');

$linked = [];
for ($waiting = [array_find_key($packages, fn($package) => $package->name === 'phpr')]; $id = array_pop($waiting);) {
    $linked[$id] = $packages[$id];
    foreach ($nodes[$id]->deps as $dependency) {
        // Build and test dependencies have a kind.
        if (!isset($linked[$dependency->pkg]) && in_array(null, array_column($dependency->dep_kinds, 'kind'), true)) {
            $waiting[] = $dependency->pkg;
        }
    }
}
usort($linked, fn($left, $right) => "$left->name $left->version" <=> "$right->name $right->version");

$cratesByText = [];
foreach (array_filter($linked, fn($package) => $package->source !== null) as $package) {
    echo "$package->name $package->version: $package->license, $package->repository\n";
    // A C library that a crate bundles has its licence further down.
    $folder = new RecursiveDirectoryIterator(dirname($package->manifest_path), FilesystemIterator::SKIP_DOTS);
    $paths = array_keys(iterator_to_array(new RecursiveIteratorIterator($folder)));
    sort($paths);
    foreach (preg_grep('~/(licen[cs]e|copying|notice|copyright)[^/]*(?<!\.rs|\.c|\.h)$~i', $paths) as $path) {
        $cratesByText[trim(file_get_contents($path))][$package->name] = true;
    }
}
foreach ($cratesByText as $text => $crates) {
    echo "\n", str_repeat('=', 80), "\n", wordwrap(implode(', ', array_keys($crates)), 80), "\n\n$text\n";
}
