<?php
require __DIR__ . '/attempt.inc';

attempt('drivers', fn() => [in_array('sqlite', pdo_drivers()), PDO::getAvailableDrivers() === pdo_drivers()]);
foreach (['', 'plain', 'unknown:x', 'sqlite:/missing/folder/file', 'sqlite:', 'uri:data:,sqlite::memory:', 'uri:data:,plain', "sqlite:a\0b/c"] as $dsn) {
    attempt('open ' . shown($dsn), fn() => new PDO($dsn, options: [Pdo\Sqlite::ATTR_OPEN_FLAGS => Pdo\Sqlite::OPEN_READONLY]));
}
class Own extends PDO { function __construct() {} }
class OwnSqlite extends Pdo\Sqlite { function __construct() { echo 'constructed'; } }
attempt('connect', fn() => [PDO::connect('sqlite::memory:'), Pdo\Sqlite::connect('sqlite::memory:'), OwnSqlite::connect('sqlite::memory:')]);
attempt('connect own', fn() => Own::connect('sqlite::memory:'));
attempt('uninitialized', fn() => (new Own)->query('select 1'));
attempt('uninitialized code', fn() => (new Own)->errorCode());
attempt('uninitialized statement', fn() => (new PDOStatement)->fetch());
attempt('uninitialized loop', function () { foreach (new PDOStatement as $row); });
attempt('bad option', fn() => new PDO('sqlite::memory:', null, null, [PDO::ATTR_ERRMODE => 9]));

$db = new PDO('sqlite::memory:');
attempt('fresh', fn() => [$db->errorCode(), $db->errorInfo(), $db->lastInsertId(), $db->errorCode(), $db == new PDO('sqlite::memory:')]);
attempt('clone', fn() => clone $db);
attempt('serialize', fn() => serialize($db));
attempt('foreign keys', fn() => $db->query('pragma foreign_keys')->fetchColumn());
attempt('built in', fn() => $db->query('select sqrt(16), json_extract(\'[7]\', \'$[0]\'), "loose"')->fetch(PDO::FETCH_NUM));
attempt('exec', fn() => $db->exec('create table t (id integer primary key, v unique); insert into t (v) values (1), (2)'));
foreach (['exec', 'query', 'prepare'] as $method) attempt("empty $method", fn() => $db->$method(''));
attempt('comment', fn() => [$statement = $db->prepare('-- nothing'), $statement->execute(), $statement->fetch()]);
foreach ([PDO::ERRMODE_SILENT, PDO::ERRMODE_WARNING, PDO::ERRMODE_EXCEPTION] as $mode) {
    $db->setAttribute(PDO::ATTR_ERRMODE, $mode);
    attempt('syntax', fn() => [$db->query('selec'), $db->errorCode(), $db->errorInfo()]);
    attempt('constraint', fn() => [$db->exec('insert into t (v) values (1)'), $db->errorInfo()]);
    attempt('query constraint', fn() => [$db->query('insert into t (v) values (1)'), $db->errorInfo()]);
    $statement = $db->prepare('insert into t (v) values (?)');
    attempt('statement', fn() => [$statement->errorCode(), $statement->errorInfo(), $statement->execute([1, 2]), $statement->errorInfo(), $db->errorInfo()]);
    attempt('unsupported', fn() => [$db->getAttribute(PDO::ATTR_SERVER_INFO), $db->errorInfo(), $statement->nextRowset(), $statement->errorCode()]);
    attempt('late failure', fn() => $db->query('select abs(-9223372036854775806 - id) from t order by id')->fetchAll());
    attempt('quote', fn() => [$db->quote("it's"), $db->quote('1', PDO::PARAM_INT), $db->quote("a\0")]);
}
foreach ([3, 8, 11, 12, 13, 16, 17, 19, 20, 1000, 1005] as $attribute) {
    attempt("get $attribute", fn() => $db->getAttribute($attribute));
}
attempt('version', fn() => $db->getAttribute(PDO::ATTR_SERVER_VERSION) === $db->query('select sqlite_version()')->fetchColumn());
foreach ([PDO::ATTR_ERRMODE, PDO::ATTR_CASE, PDO::ATTR_ORACLE_NULLS, PDO::ATTR_DEFAULT_FETCH_MODE, PDO::ATTR_STRINGIFY_FETCHES, PDO::ATTR_TIMEOUT,
    PDO::ATTR_EMULATE_PREPARES, PDO::ATTR_STATEMENT_CLASS, Pdo\Sqlite::ATTR_TRANSACTION_MODE, Pdo\Sqlite::ATTR_EXTENDED_RESULT_CODES] as $attribute) {
    foreach (['2', 'x', 1.5, 0, 99, [PDO::FETCH_CLASS]] as $value) {
        attempt("set $attribute " . shown($value), fn() => (new PDO('sqlite::memory:'))->setAttribute($attribute, $value));
    }
}
$db->setAttribute(Pdo\Sqlite::ATTR_EXTENDED_RESULT_CODES, true);
attempt('extended', fn() => $db->exec('insert into t (v) values (1)'));

class Report extends PDOStatement { public $seen; protected function __construct(...$all) { $this->seen = [$this->queryString, $all]; } }
class Bare extends PDOStatement {}
class Open extends PDOStatement { function __construct() {} }
abstract class Vague extends PDOStatement {}
foreach ([['Report', [1]], ['Bare'], ['Bare', [1]], ['Open'], ['Vague'], ['stdClass'], ['Missing'], [], ['Report', 1], ['Report', null], 'Report'] as $class) {
    attempt('class ' . shown($class), fn() => $db->prepare('select 1', [PDO::ATTR_STATEMENT_CLASS => $class]));
    attempt('default class', function () use ($class) {
        $db = new PDO('sqlite::memory:');
        return [$db->setAttribute(PDO::ATTR_STATEMENT_CLASS, $class), $db->getAttribute(PDO::ATTR_STATEMENT_CLASS), $db->query('select 2')];
    });
}
$statement = $db->prepare('select typeof(:a), :a');
attempt('write query', fn() => $statement->queryString = 'x');
attempt('unset query', function () use ($statement) { unset($statement->queryString); });
attempt('write fresh query', function () { $fresh = new PDOStatement; $fresh->queryString = 'x'; return $fresh; });
$stream = fopen('php://memory', 'w+');
foreach ([PDO::PARAM_STR, PDO::PARAM_INT, PDO::PARAM_BOOL, PDO::PARAM_NULL, PDO::PARAM_LOB, PDO::PARAM_STMT, PDO::PARAM_INT | PDO::PARAM_INPUT_OUTPUT] as $type) {
    foreach ([7, '8x', 1.5, true, null, []] as $value) {
        attempt("bind $type " . shown($value), function () use ($statement, $type, $value) {
            $statement->bindParam('a', $value, $type);
            return [$value, $statement->execute(), $statement->fetch(PDO::FETCH_NUM), $value];
        });
    }
}
fwrite($stream, 'streamed');
rewind($stream);
attempt('stream', fn() => [$statement->bindValue(1, $stream, PDO::PARAM_LOB), $statement->execute([':a' => 'given']), $statement->fetchColumn(1)]);
attempt('stream', fn() => [$statement->bindValue(':a', $stream, PDO::PARAM_LOB), $statement->execute(), $statement->fetchColumn(1)]);
attempt('not a stream', fn() => [$statement->bindValue(':a', stream_context_create(), PDO::PARAM_LOB), $statement->execute()]);
attempt('object', fn() => $statement->execute([new stdClass]));
attempt('unknown name', fn() => $statement->execute(['b' => 1]));
attempt('position', fn() => $statement->bindValue(0, 1));
attempt('name', fn() => $statement->bindValue('', 1));
$statement = $db->prepare('select ? + 0, :named');
$statement->bindParam(1, $changing, PDO::PARAM_INT);
$statement->bindValue('named', 'fixed');
$statement->debugDumpParams();
foreach ([1, 2] as $changing) attempt('rebound', fn() => [$statement->execute(), $statement->fetch(PDO::FETCH_NUM)]);
attempt('dump', fn() => $statement->debugDumpParams());
attempt('cleared', fn() => [$statement->execute([]), $statement->fetch(PDO::FETCH_NUM)]);
foreach ([PDO::ATTR_EMULATE_PREPARES, Pdo\Sqlite::ATTR_READONLY_STATEMENT, Pdo\Sqlite::ATTR_BUSY_STATEMENT, Pdo\Sqlite::ATTR_EXPLAIN_STATEMENT, 1] as $attribute) {
    attempt("statement attribute $attribute", fn() => $statement->getAttribute($attribute));
}
$statement = $db->prepare('select 1');
foreach ([2, 0, 3, 'x'] as $mode) {
    attempt("explain $mode", fn() => [$statement->setAttribute(Pdo\Sqlite::ATTR_EXPLAIN_STATEMENT, $mode), $statement->execute(), count($statement->fetchAll()[0])]);
}
attempt('statement setting', fn() => $statement->setAttribute(1, 1));
attempt('counts', fn() => [$db->query('update t set v = v + 10')->rowCount(), $db->query('select * from t')->rowCount(),
    $db->query('select * from t where 0')->rowCount(), $db->query('select * from t where 0')->columnCount(),
    $db->query('insert into t (v) values (5) returning id')->rowCount(), $db->lastInsertId()]);
$statement = $db->query('select * from t');
$statement->closeCursor();
$db->exec('alter table t add extra');
attempt('new column', fn() => [$statement->execute(), $statement->fetch(PDO::FETCH_ASSOC), $statement->closeCursor()]);

attempt('commit', fn() => $db->commit());
attempt('begin', fn() => [$db->inTransaction(), $db->beginTransaction(), $db->inTransaction(), $db->exec('delete from t')]);
attempt('begin again', fn() => $db->beginTransaction());
attempt('roll back', fn() => [$db->rollBack(), $db->query('select count(*) from t')->fetchColumn()]);
attempt('by hand', fn() => [$db->exec('begin'), $db->inTransaction(), $db->commit(), $db->inTransaction()]);
attempt('roll back nothing', fn() => $db->rollBack());

$file = tempnam(sys_get_temp_dir(), 'pdo');
[$first, $second] = [new PDO("sqlite:$file"), new PDO("sqlite:file:$file?mode=rw", options: [PDO::ATTR_TIMEOUT => 0])];
$first->setAttribute(Pdo\Sqlite::ATTR_TRANSACTION_MODE, Pdo\Sqlite::TRANSACTION_MODE_EXCLUSIVE);
$first->beginTransaction();
attempt('locked', fn() => $second->exec('create table t (v)'));
$first = null;
attempt('released', fn() => $second->exec('create table t (v)'));
unlink($file);
