<?php
require __DIR__ . '/scratch.inc';

file_put_contents('file', "one 1\ntwo 2\n");
show(getcwd() === SCRATCH, mkdir('folder'), touch('file', 2000, 1000), chmod('file', 0o750), symlink('file', 'soft'), link('file', 'hard'));
each_call('file_exists is_dir is_link is_readable is_writable is_writeable is_executable', 'file', 'folder', 'soft', 'none', "a\0");
each_call('filesize fileperms fileatime readlink', 'soft', 'none');
$stat = stat('file');
show($stat['nlink'], lstat('soft')['size'], fileinode('hard') === $stat['ino'], linkinfo('soft') === $stat['dev'], filectime('file') === $stat['ctime']);
[$user, $group] = [fileowner('file'), filegroup('file')];
show(chown('file', $user), lchown('soft', $user), chgrp('file', $group), lchgrp('soft', $group), chown('file', 'no such user'));
show(ftok('file', 'a') >> 24, ftok('file', 'a') === ftok('hard', 'a'), outcome('ftok', 'file', 'ab'), ftok('none', 'a'));
show(disk_total_space('.') >= disk_free_space('.'), diskfreespace('.') >= 0, disk_free_space('none'), chroot('none'));
show(rename('hard', 'folder/moved'), rename('none', 'other'), realpath('folder/../soft') === SCRATCH . '/file', realpath('none'));
show(file_get_contents('none/../file'), readfile('file'), sha1_file('file'), scandir('glob://f*'));
realpath(SCRATCH . '/file');
show(realpath_cache_get()[SCRATCH]['is_dir'], realpath_cache_size() > 0);
$mask = umask(0o027);
show(umask(), touch('masked'), decoct(fileperms('masked')), umask($mask));

echo "-- the last stat is remembered\n";
show(stat('file')['nlink'], link('file', 'third'), stat('file')['nlink'], clearstatcache(), stat('file')['nlink']);
show(filesize('masked'), file_put_contents('masked', 'abc'), filesize('masked'), exec('echo >> masked'), filesize('masked'));

echo "-- directories\n";
$folder = opendir('folder');
$names = [readdir($folder), readdir($folder), readdir($folder)];
show(readdir($folder), rewinddir($folder), readdir($folder) === $names[0], rewind($folder), readdir($folder) === $names[0], sort($names), $names);
show(stream_get_meta_data($folder), fclose($folder), closedir($folder), outcome('readdir', $folder), outcome('readdir', STDIN));
$folder = dir('folder');
show($folder->path, $folder->read() !== false, $folder->rewind(), $folder->close(), outcome($folder->read(...)), dir('none'));

echo "-- handles\n";
[$first, $second] = [fopen('file', 'r+'), fopen('file', 'r')];
show(flock($first, LOCK_EX), flock($second, LOCK_SH | LOCK_NB, $waits), $waits, flock($first, LOCK_UN), flock($second, LOCK_SH | LOCK_NB));
show(fscanf($first, '%s %d'), fputs($first, 'TWO', 2), vfprintf($first, '%s', ['!']), fflush($first), fsync($first), fdatasync($first), fpassthru($second));
$temporary = tmpfile();
show(stream_copy_to_stream($second, $temporary, 4, 2), stream_get_contents($temporary, offset: 0), array_diff_key(socket_get_status($second), ['eof' => 0]));
show(stream_is_local($first), stream_is_local('data:,a'), stream_isatty($first), stream_supports_lock($first), stream_supports_lock(fopen('php://memory', 'r')));
show(stream_set_blocking($first, false), socket_set_blocking($first, true), stream_set_timeout($first, 1), socket_set_timeout($first, 1), stream_set_chunk_size($first, 2));
show(stream_set_read_buffer($first, 0), stream_set_write_buffer($second, 0), set_file_buffer($second, 9));
show(fopen('file://host/file', 'r'), fopen('php://fd/x', 'r'), fopen('php://fd/900', 'r'));
file_put_contents('old', "a\rb\r");
ini_set('auto_detect_line_endings', '1');
show(file('old'), fgets(fopen('old', 'r')), fgets(fopen('file', 'r')));

echo "-- contexts\n";
$context = stream_context_create(['a' => ['b' => 1]], ['notification' => 'strlen']);
show(stream_context_set_option($context, 'a', 'c', 2), stream_context_set_options($context, ['d' => ['e' => 3]]), stream_context_get_options($context));
show(stream_context_set_params($context, ['options' => ['a' => ['b' => 4]]]), stream_context_get_params($context), outcome('stream_context_create', [1]));
show(stream_context_set_default(['f' => ['g' => 5]]) === stream_context_get_default(), stream_context_get_options(stream_context_get_default()));
