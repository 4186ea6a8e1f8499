<?php
foreach (['', '/', 'a', '/a', 'a//b/', '/a/b.tar.gz', '.hidden', '//a'] as $path) {
    echo json_encode([dirname($path), dirname($path, 2), basename($path, '.gz'), pathinfo($path)]), "\n";
}
foreach ([['*.t?t', 'a.txt', 0], ['*', '.a', FNM_PERIOD], ['a*c', 'a/c', FNM_PATHNAME], ['[!a-c][[:digit:]]', 'd1', 0], ['\*', '*', 0]] as $case) {
    var_dump(fnmatch(...$case));
}
$root = tempnam(sys_get_temp_dir(), 'paths');
unlink($root);
mkdir("$root/x/y", recursive: true);
chdir($root);
touch('x/a.txt', 1000);
copy('x/a.txt', 'x/b.log');
echo json_encode([scandir('x'), glob('*/{*.log,y}', GLOB_BRACE | GLOB_MARK), filemtime('x/a.txt'), filetype('x'), rmdir('x')]), "\n";
array_map('unlink', glob('x/*.*'));
array_map('rmdir', ['x/y', 'x', $root]);
