--TEST--
A property with hooks is unsupported, also where it has no slot
--SKIPIF--
<?php if (PHP_VERSION_ID < 80400) die('skip needs property hooks'); ?>
--FILE--
<?php
require __DIR__ . '/../verify/command.inc';
$class = '<?php class Clock { public $hour { get => 12; set {} } } $clock = new Clock;';
foreach (['$a = $clock->hour', '$clock->hour = 1', '$clock->hour++', 'isset($clock->hour)', 'get_class_vars("Clock")'] as $use) {
    show("$class $use;");
}
show('<?php class Odd extends Exception { protected $code { set => 2; } } new Odd("", 1);');
?>
--EXPECT--
unsupported on line 1: property hooks
unsupported on line 1: property hooks
unsupported on line 1: property hooks
unsupported on line 1: property hooks
unsupported on line 1: property hooks
unsupported on line 1: property hooks
