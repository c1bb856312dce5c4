--TEST--
The model agrees with the engine on every lesson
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
