<?php
// Paths that were found are remembered until the script changes the file system; those that were not are tried again.

$directory = realpath(sys_get_temp_dir()) . '/real-paths-' . getmypid();
mkdir("$directory/first", recursive: true);
set_include_path("$directory/first:$directory");
$show = fn () => print(str_replace($directory, '', stream_resolve_include_path('file') ?: 'none') . "\n");
$show();
file_put_contents("$directory/file", '');
$show();
file_put_contents("$directory/first/file", '');
$show();
rename("$directory/first/file", "$directory/first/other");
$show();
unlink("$directory/file");
$show();
symlink("$directory/first/other", "$directory/file");
$show();
unlink("$directory/first/other");
$show();
unlink("$directory/file");
rmdir("$directory/first");
rmdir($directory);
