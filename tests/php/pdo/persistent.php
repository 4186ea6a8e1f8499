<?php // One request only: a persistent connection keeps its table for the next.
require __DIR__ . '/attempt.inc';

class Bare extends PDOStatement {}

$persistent = fn($key = true) => new PDO('sqlite::memory:', options: [PDO::ATTR_PERSISTENT => $key]);
$persistent()->exec('create table kept (v)');
attempt('persistent', fn() => [$persistent()->getAttribute(PDO::ATTR_PERSISTENT), $persistent()->exec('insert into kept values (1)')]);
attempt('other key', fn() => $persistent('other')->exec('insert into kept values (1)'));
attempt('abandoned', fn() => [$persistent()->beginTransaction(), $persistent()->inTransaction()]);
attempt('persistent class', fn() => $persistent()->setAttribute(PDO::ATTR_STATEMENT_CLASS, ['Bare']));
