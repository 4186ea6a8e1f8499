<?php
require __DIR__ . '/scratch.inc';

mkdir('inside');
mkdir('inside-not');
file_put_contents('secret', '<?php echo "included";');
file_put_contents('inside/open', 'text');
symlink('../secret', 'inside/way-out');
symlink('../new', 'inside/dangling');
file_put_contents('inside/child.php', '<?php require ' . var_export(__DIR__ . '/../strings/report.inc', true) . ';' . <<<'CODE'
    ini_set('open_basedir', __DIR__);
    each_call('file_get_contents', 'open', '../secret', 'way-out', '../inside/open', 'php://filter/resource=../secret', 'none/../../secret');
    each_call('file_exists is_file filesize scandir opendir realpath unlink rmdir mkdir touch chdir disk_free_space', '../inside-not');
    each_call('file_put_contents', ['dangling', 'x'], ['fresh', 'x']);
    each_call('copy rename link symlink', ['open', '../new'], ['../secret', 'new']);
    each_call('readlink getimagesize md5_file', 'way-out');
    echo outcome(fn() => new PDO('sqlite:../new')), "\n", outcome(fn() => new PDO('sqlite:file:open')), "\n";
    each_call('glob', '../s*', 'o*');
    each_call('tempnam', ['..', 'x']);
    each_call('error_log', ['x', 3, '../new']);
    each_call('ini_set', ['error_log', '../new'], ['open_basedir', '/'], ['open_basedir', ''], ['open_basedir', '..']);
    var_dump(include '../secret', ini_set('open_basedir', __DIR__ . '/deeper') === __DIR__, is_file('open'));
    CODE);
echo str_replace(SCRATCH, 'SCRATCH', shell_exec('cd inside && ' . escapeshellarg(PHP_BINARY) . ' -n child.php'));
show(scandir('.'));
