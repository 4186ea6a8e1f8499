<?php
require __DIR__ . '/attempt.inc';

$db = new PDO('sqlite::memory:');
$db->exec("create table pet (kind text, name varchar(9), age integer, weight real, tag blob);
    insert into pet values ('Cat', 'Tom', 3, 4.5, x'00ff'), ('Dog', '', null, 20.0, null), ('Cat', 'Kit', 1, 0.1, 'b')");
$pets = fn(string $columns = 'kind, name, age') => $db->query("select $columns from pet");

class Cat
{
    private $name = 'unset';
    protected int|null $age = 0;
    public $kind;
    public $seen;
    public function __construct(...$arguments) { $this->seen = [$this->name, $arguments]; }
}
#[AllowDynamicProperties] class Dog {}
class Magic { public $log = []; function __set($name, $value) { $this->log[] = "$name=$value"; } }
class Typed { public string $age; }
class Closed { public $age; private function __construct() { $this->age .= '!'; } }
abstract class Vague {}
class Packed implements Serializable
{
    public $data;
    function serialize() {}
    function unserialize($data) { $this->data = $data; }
    function __serialize() {}
    function __unserialize($data) {}
}

foreach (['DEFAULT', 'ASSOC', 'NUM', 'BOTH', 'OBJ', 'BOUND', 'COLUMN', 'CLASS', 'INTO', 'FUNC', 'NAMED', 'KEY_PAIR', 'LAZY'] as $name) {
    $mode = constant("PDO::FETCH_$name");
    attempt("fetch $name", fn() => $pets('name, age, kind as name')->fetch($mode));
    attempt("all $name", fn() => $pets('name, age as "1"')->fetchAll($mode));
    if ($name !== 'BOUND') attempt("group $name", fn() => $pets()->fetchAll($mode | PDO::FETCH_GROUP));
    if ($name !== 'BOUND') attempt("unique $name", fn() => $pets()->fetchAll($mode | PDO::FETCH_UNIQUE));
    attempt("set $name", fn() => $pets()->setFetchMode($mode));
    attempt("set $name 1", fn() => $pets()->setFetchMode($mode, 1));
    attempt("set $name 3", fn() => $pets()->setFetchMode($mode, 1, 2, 3));
    attempt("all $name 1", fn() => $pets()->fetchAll($mode, 1));
    attempt("all $name 3", fn() => $pets()->fetchAll($mode, 1, 2, 3));
}
foreach ([-1, 13, 16, 1024, PDO::FETCH_ASSOC | PDO::FETCH_CLASSTYPE, PDO::FETCH_PROPS_LATE] as $mode) {
    attempt("mode $mode", fn() => $pets()->fetch($mode));
    attempt("query mode $mode", fn() => $db->query('select 1', $mode));
}
foreach ([0, 2, 3, -1, '1'] as $column) {
    attempt("column $column", fn() => $pets()->fetchColumn($column));
    attempt("all column $column", fn() => $pets()->fetchAll(PDO::FETCH_COLUMN, $column));
    attempt("group column $column", fn() => $pets()->fetchAll(PDO::FETCH_COLUMN | PDO::FETCH_GROUP, $column));
    attempt("unique column $column", fn() => $pets()->fetchAll(PDO::FETCH_COLUMN | PDO::FETCH_UNIQUE, $column));
    attempt("query column $column", fn() => $db->query('select * from pet', PDO::FETCH_COLUMN, $column)->fetchAll());
}
attempt('keys', fn() => [$pets('weight, age')->fetchAll(PDO::FETCH_KEY_PAIR), $pets('age, name')->fetchAll(PDO::FETCH_NUM | PDO::FETCH_UNIQUE)]);
attempt('pair', fn() => [$pets('age, name')->fetch(PDO::FETCH_KEY_PAIR), $pets('age, name')->fetchAll(PDO::FETCH_KEY_PAIR | PDO::FETCH_GROUP)]);
attempt('types', fn() => $pets('*')->fetchAll(PDO::FETCH_NUM));
attempt('numeric names', fn() => [$db->query('select 1, 0, 7')->fetch(), $db->query('select 1, 1')->fetch(PDO::FETCH_NAMED)['1'] ?? 0]);
attempt('three names', fn() => $db->query('select 1 a, 2 a, 3 a')->fetch(PDO::FETCH_NAMED));

attempt('class', fn() => $pets()->fetchAll(PDO::FETCH_CLASS, 'Cat', [1, 2])[0]);
attempt('late', fn() => $pets()->fetchAll(PDO::FETCH_CLASS | PDO::FETCH_PROPS_LATE, 'Cat', ['x' => 1])[0]);
attempt('class type', fn() => $pets()->fetchAll(PDO::FETCH_CLASS | PDO::FETCH_CLASSTYPE));
attempt('unknown class type', fn() => $pets('name, age')->fetch(PDO::FETCH_CLASS | PDO::FETCH_CLASSTYPE));
attempt('grouped class type', fn() => $pets()->fetchAll(PDO::FETCH_CLASS | PDO::FETCH_CLASSTYPE | PDO::FETCH_GROUP));
attempt('set class type', fn() => $pets()->setFetchMode(PDO::FETCH_CLASS | PDO::FETCH_CLASSTYPE, 'Cat'));
attempt('serialized', fn() => $pets('name')->fetchAll(PDO::FETCH_CLASS | PDO::FETCH_SERIALIZE, 'Packed')[0]);
attempt('not serializable', fn() => $pets('name')->fetchAll(PDO::FETCH_CLASS | PDO::FETCH_SERIALIZE, 'Dog'));
foreach (['Magic', 'Typed', 'Closed', 'Vague', 'Missing', null] as $class) {
    attempt("object $class", fn() => $pets('age')->fetchObject($class));
    attempt("all of $class", fn() => $pets('age')->fetchAll(PDO::FETCH_CLASS, $class));
    attempt("set to $class", fn() => $db->query('select 1 age', PDO::FETCH_CLASS, $class)->fetch());
}
attempt('arguments without constructor', fn() => $pets()->fetchObject('Dog', [1]));
attempt('all arguments without constructor', fn() => $pets()->fetchAll(PDO::FETCH_CLASS, 'Dog', [1]));
attempt('set arguments without constructor', fn() => $pets()->setFetchMode(PDO::FETCH_CLASS, 'Dog', [1]));
attempt('bad arguments', fn() => $pets()->fetchAll(PDO::FETCH_CLASS, 'Cat', 1));
attempt('set bad arguments', fn() => $pets()->setFetchMode(PDO::FETCH_CLASS, 'Cat', 1));
attempt('into', fn() => $db->query('select age, kind from pet', PDO::FETCH_INTO, new Dog)->fetch());
attempt('into hidden', fn() => $db->query('select age from pet', PDO::FETCH_INTO, new Cat)->fetch());
attempt('all into', fn() => $db->query('select age from pet', PDO::FETCH_INTO, new Dog)->fetchAll());
attempt('default class', fn() => $db->query('select age from pet', PDO::FETCH_CLASS, 'Cat', [5])->fetchAll()[0]);
attempt('kept class', fn() => $db->query('select age from pet', PDO::FETCH_CLASS, 'Cat', [5])->fetch(PDO::FETCH_CLASS | PDO::FETCH_PROPS_LATE));
attempt('kept class for all', fn() => $db->query('select age from pet', PDO::FETCH_CLASS, 'Cat', [5])->fetchAll(PDO::FETCH_CLASS)[0]);
attempt('kept column', fn() => $db->query('select * from pet', PDO::FETCH_COLUMN, 1)->fetch(PDO::FETCH_COLUMN));
attempt('default group', fn() => $db->query('select kind, age from pet', PDO::FETCH_NUM | PDO::FETCH_GROUP)->fetchAll());
attempt('function', fn() => $pets()->fetchAll(PDO::FETCH_FUNC | PDO::FETCH_GROUP, fn($name, $age) => "$name/$age"));
attempt('null function', fn() => $pets()->fetchAll(PDO::FETCH_FUNC, null));
attempt('missing function', fn() => $pets()->fetchAll(PDO::FETCH_FUNC, 'missing'));
$statement = $pets();
attempt('change while fetching', fn() => $statement->fetchAll(PDO::FETCH_FUNC, fn() => $statement->setFetchMode(PDO::FETCH_NUM)));

$statement = $pets();
$row = $statement->fetch(PDO::FETCH_LAZY);
var_dump($row->name, $row[2], $row['kind'], $row->{'0'}, $row[9], $row->missing, $row->queryString, isset($row->age), isset($row['x']));
var_dump($statement->fetch(PDO::FETCH_LAZY) === $row, isset($row->age), isset($row[1]), empty($row[1]), $row->name ?? 0);
print_r($row);
attempt('write', fn() => $row->name = 1);
attempt('write offset', fn() => $row[0] = 1);
attempt('append', fn() => $row[] = 1);
attempt('unset', function () use ($row) { unset($row->name); });
attempt('unset offset', function () use ($row) { unset($row[0]); });
attempt('new row', fn() => new PDORow);
attempt('serialize row', fn() => serialize($row));

$statement = $pets('name');
foreach ($statement as $index => $row) echo $index, shown($row), "\n";
attempt('again', fn() => iterator_to_array($statement));
$iterator = $pets('age')->getIterator();
attempt('iterator', fn() => [$iterator::class, $iterator->current(), $iterator->key(), $iterator->next(), $iterator->key(), $iterator->valid()]);
attempt('by reference', function () use ($statement) { foreach ($statement as &$row); });

$statement = $pets('*');
attempt('bind', fn() => $statement->bindColumn(0, $none));
attempt('bind empty', fn() => $statement->bindColumn('', $none));
attempt('bind missing', fn() => $statement->bindColumn('missing', $none));
$statement->bindColumn('name', $name);
$statement->bindColumn(3, $age);
$statement->bindColumn('weight', $weight, PDO::PARAM_INT);
$statement->bindColumn(5, $tag, PDO::PARAM_LOB);
$statement->bindColumn(1, $kind, PDO::PARAM_BOOL);
while ($statement->fetch(PDO::FETCH_BOUND)) echo shown([$name, $age, $weight, $tag, $kind]), "\n";
$statement = $db->prepare('select age from pet');
$statement->bindColumn('age', $early, PDO::PARAM_INT);
attempt('before execute', fn() => [$statement->fetch(), $statement->fetchAll(), $statement->columnCount(), $statement->getColumnMeta(0)]);
$statement->execute();
echo shown([$statement->fetchColumn(), $early, $statement->closeCursor(), $statement->fetch()]), "\n";

$statement = $pets('*, 1 + 1');
foreach ([0, 1, 2, 3, 4, 5, 6, -1] as $column) attempt("meta $column", fn() => $statement->getColumnMeta($column));
attempt('meta without rows', fn() => $db->query('select age from pet where 0')->getColumnMeta(0));
foreach ([[PDO::ATTR_CASE, PDO::CASE_UPPER], [PDO::ATTR_ORACLE_NULLS, PDO::NULL_EMPTY_STRING], [PDO::ATTR_ORACLE_NULLS, PDO::NULL_TO_STRING],
    [PDO::ATTR_STRINGIFY_FETCHES, true], [PDO::ATTR_DEFAULT_FETCH_MODE, PDO::FETCH_OBJ]] as [$attribute, $value]) {
    $db->setAttribute($attribute, $value);
    attempt("attribute $attribute", fn() => [$db->getAttribute($attribute), $pets('name, age, weight')->fetchAll()[1]]);
}
