<?php
require __DIR__ . '/../strings/report.inc';

var_dump(php_uname('s') === exec('uname -s'), gethostname() === php_uname('n'), getmypid() === (int) exec('echo $PPID'));
$script = stat(__FILE__);
var_dump([getmyuid(), getmygid(), getmyinode(), getlastmod()] === [$script['uid'], $script['gid'], $script['ino'], $script['mtime']]);
var_dump(get_current_user() === exec("id -nu $script[uid] 2>/dev/null | grep -v '^$script[uid]$'"));
var_dump(getrusage()['ru_maxrss'] > 0, count(sys_getloadavg()), min(sys_getloadavg()) >= 0.0, dirname(PHP_BINARY) === rtrim(PHP_BINDIR, "\0"));

[$clock, $start] = [microtime(true), hrtime(true)];
var_dump(sleep(0), usleep(1000), time_nanosleep(0, 1_000_000), hrtime(true) - $start >= 2_000_000);
// On a busy machine that moment may have passed, which gives a warning.
set_error_handler(fn() => true);
time_sleep_until($clock + 0.02);
restore_error_handler();
var_dump(microtime(true) >= $clock + 0.019, gettimeofday()['sec'] >= (int) $clock, count(hrtime()), preg_match('/^0\.\d{8} \d+$/', microtime()));
each_call('sleep usleep time_sleep_until', -1);
each_call('strptime', ['29/02/2024 23:05:09 rest', '%d/%m/%Y %H:%M:%S'], ['Tue', '%a'], ['x', '%d']);
