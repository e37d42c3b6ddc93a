// Reads each clone's episodes from standard input, and prints its actions.
using System;
using System.Linq;
using System.Text.Json;

var cases = JsonDocument.Parse(Console.OpenStandardInput()).RootElement.EnumerateArray();
var played = cases.Select((episodes, at) => episodes.EnumerateArray().SelectMany(episode => {
    var type = Type.GetType($"Case{at}.Clone");
    var clone = Activator.CreateInstance(type, episode[0].GetInt64());
    var steps = episode[1].EnumerateArray().Select(step => (object[])Plain(step));
    return steps.Select(step => type.GetMethod("act").Invoke(clone, step));
}));
Console.WriteLine(JsonSerializer.Serialize(played));

static object Plain(JsonElement json) => json.ValueKind switch {
    JsonValueKind.Object => json.EnumerateObject().ToDictionary(x => x.Name, x => Plain(x.Value)),
    JsonValueKind.Array => json.EnumerateArray().Select(Plain).ToArray(),
    JsonValueKind.Number => json.GetDouble(),
    JsonValueKind.String => json.GetString(),
    JsonValueKind.Null => null,
    _ => json.GetBoolean(),
};
