<?php
// Moves into a new directory, which is removed at the end.
require __DIR__ . '/../strings/report.inc';

function remove_tree(string $path): void
{
    if (is_link($path) || !is_dir($path)) {
        unlink($path);
        return;
    }
    foreach (array_diff(scandir($path), ['.', '..']) as $name) {
        remove_tree("$path/$name");
    }
    rmdir($path);
}

function show(mixed ...$values): void
{
    echo shown($values), "\n";
}

define('SCRATCH', realpath(sys_get_temp_dir()) . '/scratch-' . bin2hex(random_bytes(8)));
mkdir(SCRATCH);
chdir(SCRATCH);
register_shutdown_function('remove_tree', SCRATCH);
