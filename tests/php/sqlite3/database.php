<?php
require __DIR__ . '/../pdo/attempt.inc';

attempt('missing', fn() => new SQLite3('/missing/folder/file'));
$db = new SQLite3(':memory:');
attempt('again', fn() => $db->open(':memory:'));
attempt('version', fn() => [SQLite3::version()['versionString'] === $db->querySingle('select sqlite_version()'), SQLite3::version()['versionNumber'] > 3000000]);
$db->query("create table t (id integer primary key, v unique); insert into t (v) values ('a'), (2.5), (x'00'), (null)");
attempt('counts', fn() => [$db->changes(), $db->lastInsertRowID(), $db->busyTimeout(5), SQLite3::escapeString("it's"), $db->exec('')]);
foreach ([false, true] as $throws) {
    attempt('mode', fn() => $db->enableExceptions($throws));
    foreach (['exec', 'query', 'querySingle', 'prepare'] as $method) {
        attempt($method, fn() => [$db->$method(''), $db->$method('selec'), $db->lastErrorCode(), $db->lastErrorMsg()]);
        attempt('constraint', fn() => [$db->$method("insert into t (v) values ('a')"), $db->lastErrorCode(), $db->lastExtendedErrorCode()]);
    }
    attempt('extension', fn() => $db->loadExtension('any'));
    attempt('no blob', fn() => $db->openBlob('t', 'v', 99));
    attempt('no backup', fn() => $db->backup($db));
}
attempt('extended', fn() => [$db->enableExtendedResultCodes(), $db->exec("insert into t (v) values ('a')")]);
attempt('single', fn() => [$db->querySingle('select v, id from t'), $db->querySingle('select v, id from t', true),
    $db->querySingle('select 1 where 0'), $db->querySingle('select 1 where 0', true)]);

$result = $db->query('select id, v from t');
attempt('columns', fn() => [$result->numColumns(), $result->columnName(1), $result->columnName(2), $result->columnType(1)]);
foreach ([SQLITE3_BOTH, SQLITE3_NUM, SQLITE3_ASSOC, 0, SQLITE3_NUM, SQLITE3_NUM] as $mode) attempt('row', fn() => [$result->fetchArray($mode), $result->columnType(1)]);
attempt('all', fn() => [$result->reset(), $result->fetchAll(SQLITE3_NUM), $result->finalize()]);
attempt('finalized', fn() => $result->fetchArray());

$statement = $db->prepare('select typeof(:a), :a, ?');
foreach ([7, 1.5, '8x', true, null] as $value) {
    foreach ([[], [SQLITE3_INTEGER], [SQLITE3_FLOAT], [SQLITE3_TEXT], [SQLITE3_BLOB], [SQLITE3_NULL]] as $type) {
        $statement->bindValue('a', $value, ...$type);
        echo shown($statement->execute()->fetchArray(SQLITE3_NUM));
    }
    echo "\n";
}
attempt('variable', function () use ($statement) {
    $bound = [$statement->bindParam(2, $late), $statement->bindValue('b', 1), $statement->bindValue(0, 1)];
    $late = 5;
    return [$bound, $statement->getSQL(), $statement->getSQL(true), $statement->clear(), $statement->getSQL(true)];
});
attempt('stream', fn() => [$statement->bindValue(1, fopen('data:,streamed', 'r'), SQLITE3_BLOB), $statement->execute()->fetchArray()[1]]);
attempt('about', fn() => [$statement->paramCount(), $statement->readOnly(), $statement->busy(), ($result = $statement->execute())->fetchArray() && $statement->busy(),
    $statement->reset(), $statement->setExplain(SQLite3Stmt::EXPLAIN_MODE_EXPLAIN), $statement->explain(), $statement->close()]);
attempt('closed statement', fn() => $statement->execute());
attempt('out of range', fn() => [($other = $db->prepare('select ?'))->bindValue(9, 1), $other->execute()]);
attempt('warnings', fn() => $db->enableExceptions(false));

attempt('callbacks', fn() => [$db->createFunction('twice', fn($v) => $v * 2, 1, SQLITE3_DETERMINISTIC), $db->createFunction('', 'trim'),
    $db->createAggregate('trail', fn($c, $row, $v) => "$c/$row:$v", fn($c, $row) => "$c=$row"), $db->createCollation('back', fn($a, $b) => $b <=> $a),
    $db->querySingle("select trail(twice(id)), 'a' < 'b' collate back from t", true)]);
foreach ([SQLite3::DENY, 'x', 9] as $verdict) attempt('authorizer', fn() => [$db->setAuthorizer(fn() => $verdict), $db->querySingle('select 1')]);
$db->setAuthorizer(null);
$db->exec("create table file (body); insert into file values ('abc')");
attempt('blob', fn() => [fwrite($db->openBlob('file', 'body', 1, 'main', SQLITE3_OPEN_READWRITE), 'Z'), fread($db->openBlob('file', 'body', 1), 9)]);
attempt('backup', fn() => [$db->backup($copy = new SQLite3(':memory:')), $copy->querySingle('select count(*) from t')]);
[$statement, $result] = [$db->prepare('select 1'), $db->query('select 1')];
attempt('close', fn() => [$db->close(), $db->close()]);
foreach ([fn() => $db->exec('select 1'), $statement->reset(...), $result->numColumns(...), $db->lastErrorCode(...), fn() => clone $db] as $action) attempt('closed', $action);
