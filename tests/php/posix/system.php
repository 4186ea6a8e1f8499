<?php
require __DIR__ . '/../pdo/attempt.inc';

$shell = fn(string $command) => trim(shell_exec($command));
$failure = fn($result) => [$result, posix_get_last_error(), posix_strerror(posix_errno())];
preg_match('/\) . (\d+) (\d+) (\d+)/', file_get_contents('/proc/self/stat'), $ids);
attempt('process', fn() => [getmypid(), +$ids[1], +$ids[2], +$ids[2], +$ids[3]] === [posix_getpid(), posix_getppid(), posix_getpgrp(), posix_getpgid(0), posix_getsid(0)]);
attempt('user', fn() => $shell('echo $(id -ru) $(id -u) $(id -rg) $(id -g)') === implode(' ', [posix_getuid(), posix_geteuid(), posix_getgid(), posix_getegid()]));
attempt('groups', fn() => array_diff(posix_getgroups(), explode(' ', $shell('id -G'))));
attempt('same user', fn() => [posix_setuid(posix_getuid()), posix_seteuid(posix_geteuid()), posix_setgid(posix_getgid()), posix_setegid(posix_getegid())]);
attempt('login', fn() => (string) posix_getlogin() === trim(shell_exec('logname 2>/dev/null') ?? ''));
attempt('root', fn() => [array_keys(posix_getpwuid(0)), posix_getpwnam('root')['uid'], array_keys($group = posix_getgrgid(0)), posix_getgrnam($group['name']) === $group]);
attempt('nobody', fn() => [posix_getpwnam('no such user'), posix_getpwuid(1987654321), posix_getgrnam(''), posix_getgrgid(1987654321), posix_initgroups('', 0)]);
attempt('machine', fn() => [array_keys($names = posix_uname()), $names['release'] === php_uname('r'), array_keys(posix_times()), posix_getcwd() === getcwd(), posix_ctermid()]);
attempt('signal', fn() => [posix_kill(getmypid(), 0), $failure(posix_kill(getmypid(), 999))]);
attempt('negative session', fn() => posix_getsid(-1));
attempt('negative group', fn() => posix_setpgid(-1, 0));
attempt('no process', fn() => $failure(posix_getpgid(0x7fffffff)));
attempt('leader', fn() => [posix_setpgid(0, 0), posix_getpgrp() === getmypid(), $failure(posix_setsid())]);

$path = tempnam(sys_get_temp_dir(), 'posix');
attempt('access', fn() => [posix_access($path, POSIX_R_OK | POSIX_W_OK), $failure(posix_eaccess($path, POSIX_X_OK)), $failure(posix_access("$path-missing")), $failure(posix_access(''))]);
attempt('empty', fn() => posix_eaccess(''));
attempt('exists', fn() => $failure(posix_mkfifo($path, 0600)));
$stream = fopen($path, 'r');
attempt('terminal', fn() => [$failure(posix_isatty($stream)), $failure(posix_ttyname($stream)), $failure(posix_isatty(999)), $failure(posix_isatty(-1))]);
foreach ([-1, '999', 'x', [], fopen('php://memory', 'r')] as $descriptor) {
    attempt('isatty', fn() => posix_isatty($descriptor));
    attempt('ttyname', fn() => is_array($descriptor) || $descriptor === 'x' ? 'skipped' : posix_ttyname($descriptor));
    attempt('fpathconf', fn() => posix_fpathconf($descriptor, POSIX_PC_PATH_MAX));
}
attempt('configuration', fn() => [posix_pathconf($path, POSIX_PC_PATH_MAX), posix_fpathconf($stream, POSIX_PC_PIPE_BUF), $failure(posix_pathconf($path, -5)),
    posix_sysconf(POSIX_SC_PAGESIZE) === (int) $shell('getconf PAGESIZE'), posix_sysconf(-1)]);
attempt('special', fn() => [unlink($path), posix_mkfifo($path, 0600), filetype($path), unlink($path), posix_mknod($path, POSIX_S_IFIFO | 0600), filetype($path), unlink($path)]);
attempt('device', fn() => posix_mknod($path, POSIX_S_IFCHR));

attempt('limits', fn() => [posix_setrlimit(POSIX_RLIMIT_CORE, 0, 0), posix_getrlimit(POSIX_RLIMIT_CORE), array_keys(posix_getrlimit()), $failure(posix_getrlimit(999))]);
attempt('negative limit', fn() => posix_setrlimit(POSIX_RLIMIT_CORE, -2, 0));
attempt('negative hard limit', fn() => posix_setrlimit(POSIX_RLIMIT_CORE, 0, -2));
attempt('crossed limits', fn() => posix_setrlimit(POSIX_RLIMIT_CORE, 2, 1));
