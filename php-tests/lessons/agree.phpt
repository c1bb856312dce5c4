--TEST--
The model agrees with the engine on every lesson
--SKIPIF--
<?php if (PHP_DEBUG || getenv('USE_ZEND_ALLOC') === '0') die("skip needs the allocator of a release build"); ?>
--FILE--
<?php
$lessons = glob(__DIR__ . '/../../examples/[0-9][0-9]-*.php');
foreach ($lessons as $lesson) {
    $verdict = ZvalScope\verify(file_get_contents($lesson));
    if ($verdict->outcome !== ZvalScope\Outcome::Agrees) {
        echo basename($lesson), ": $verdict\n";
    }
}
echo count($lessons), " lessons\n";
?>
--EXPECT--
20 lessons
