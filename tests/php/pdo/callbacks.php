<?php
require __DIR__ . '/attempt.inc';

$db = new Pdo\Sqlite('sqlite::memory:');
$db->exec("create table t (v); insert into t values ('b10'), ('b9'), ('a')");
$column = fn(string $query) => $db->query($query)->fetchAll(PDO::FETCH_COLUMN);

attempt('create', fn() => $db->createFunction('types', fn(...$all) => shown($all), -1, Pdo\Sqlite::DETERMINISTIC));
attempt('arguments', fn() => $column("select types(1, 2.5, 'x', x'00', null, -7)"));
foreach ([1, 2.5, 'x', null, true, false, [], new stdClass] as $result) {
    $db->createFunction('give', fn() => $result, 0);
    attempt('result ' . shown($result), fn() => $db->query('select give(), typeof(give())')->fetch(PDO::FETCH_NUM));
}
attempt('arity', fn() => $column('select give(1)'));
attempt('bad arity', fn() => $db->createFunction('many', 'strlen', -5));
$db->createFunction('fail', fn() => throw new LogicException('inside'));
attempt('throw', fn() => $column('select fail()'));
$db->createFunction('nested', fn($v) => $column("select upper('$v')")[0]);
attempt('nested', fn() => $column('select nested(v) from t'));

$db->createAggregate('trail', fn($context, $row, $v) => "$context/$row:$v", fn($context, $row) => shown([$context, $row]), 1);
attempt('aggregate', fn() => [$column('select trail(v) from t'), $column('select trail(v) from t where 0'), $column('select trail(v) from t group by length(v) > 1')]);
$db->createAggregate('broken', fn() => throw new LogicException('step'), fn() => 1);
attempt('broken aggregate', fn() => $column('select broken(v) from t'));

$db->createCollation('natural_order', 'strnatcmp');
attempt('collation', fn() => $column('select v from t order by v collate natural_order'));
$db->createCollation('wrong', fn() => 'x');
attempt('wrong collation', fn() => $column('select v from t order by v collate wrong'));

foreach ([Pdo\Sqlite::OK, Pdo\Sqlite::IGNORE, Pdo\Sqlite::DENY, 9, 'x'] as $answer) {
    $db->setAuthorizer(function (...$all) use ($answer) {
        if ($all[0] !== 20) return Pdo\Sqlite::OK;
        echo shown($all);
        return $answer;
    });
    attempt("authorizer $answer", fn() => $column('select v from t limit 1'));
}
$db->setAuthorizer(null);

$db->exec("create table file (body); insert into file values (x'6162636465')");
$blob = $db->openBlob('file', 'body', 1);
attempt('blob', fn() => [fread($blob, 2), fseek($blob, -1, SEEK_END), fread($blob, 9), feof($blob), fseek($blob, 9), fstat($blob)['size'], stream_get_meta_data($blob)]);
attempt('read only', fn() => fwrite($blob, 'x'));
fclose($blob);
$blob = $db->openBlob('file', 'body', 1, flags: Pdo\Sqlite::OPEN_READWRITE);
attempt('written', fn() => [fwrite($blob, 'XY'), fwrite($blob, 'too long'), fclose($blob), $column('select body from file')]);
attempt('no blob', fn() => $db->openBlob('file', 'body', 2));
attempt('empty extension', fn() => $db->loadExtension(''));
attempt('extension', fn() => $db->loadExtension('/missing/library'));

$old = new PDO('sqlite::memory:');
attempt('old function', fn() => [$old->sqliteCreateFunction('twice', fn($v) => $v * 2), $old->query('select twice(4)')->fetchColumn()]);
attempt('old aggregate', fn() => [$old->sqliteCreateAggregate('last', fn($c, $r, $v) => $v, fn($c) => $c), $old->query('select last(4)')->fetchColumn()]);
attempt('old collation', fn() => [$old->sqliteCreateCollation('same', fn() => 0), $old->query("select 'a' = 'b' collate same")->fetchColumn()]);
attempt('old array call', fn() => [[$old, 'sqliteCreateFunction']('one', fn() => 1), $old->query('select one()')->fetchColumn()]);
attempt('old callback', fn() => $old->sqliteCreateFunction('f', 'missing'));
attempt('old constant', fn() => PDO::SQLITE_DETERMINISTIC);
attempt('old method', fn() => [method_exists($old, 'sqliteCreateFunction'), method_exists('PDO', 'sqliteCreateFunction'), is_callable([$old, 'sqliteCreateFunction'])]);
attempt('no method', fn() => $old->sqliteMissing());

$old->sqliteCreateFunction('cycle', fn() => $old);
$watch = WeakReference::create($old);
unset($old);
gc_collect_cycles();
var_dump($watch->get());
