/* Lets a test look inside the real window. GIO loads this module from GIO_EXTRA_MODULES, so the
 * program holds no test code. Input comes from the X server, never from here.
 *
 * It answers each line on the socket WARPLINE_PROBE_FD with a line of JSON:
 *   tree          every window on screen, with its visible widgets
 *   get ID A.B    property B of the object in property A of that widget
 *   sync          each window's frame count, and whether the X server gives it the keyboard. It
 *                 also asks for a frame, and for all that the server has yet to deliver.
 *   film ID       that widget's tree in each frame since the last such request
 *   trip          puts a frame between the next press and its release, once the button is up again
 *   pace MS       sets the time within which a second click makes a double click
 */
#include <errno.h>
#include <gdk/x11/gdkx.h>
#include <gtk/gtk.h>
#include <json-glib/json-glib.h>

static GHashTable *widget_of_id;
static GSocketConnection *connection;

static void
forget_widget (gpointer id)
{
  g_hash_table_remove (widget_of_id, id);
}

static guint
get_id (GtkWidget *widget)
{
  static guint last_id;
  gpointer id = g_object_get_data (G_OBJECT (widget), "probe-id");

  if (id == NULL) {
    id = GUINT_TO_POINTER (++last_id);
    g_object_set_data_full (G_OBJECT (widget), "probe-id", id, forget_widget);
    g_hash_table_insert (widget_of_id, id, widget);
  }
  return GPOINTER_TO_UINT (id);
}

static char *
dup_text (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget))
    return g_strdup (gtk_label_get_text (GTK_LABEL (widget)));
  if (GTK_IS_INSCRIPTION (widget))
    return g_strdup (gtk_inscription_get_text (GTK_INSCRIPTION (widget)));
  if (GTK_IS_TEXT (widget))
    return g_strdup (gtk_editable_get_text (GTK_EDITABLE (widget)));
  if (!GTK_IS_TEXT_VIEW (widget))
    return NULL;

  char *text = NULL;
  g_object_get (gtk_text_view_get_buffer (GTK_TEXT_VIEW (widget)), "text", &text, NULL);
  return text;
}

static void
describe_place (GtkWidget *widget, JsonObject *object)
{
  GtkNative *native = gtk_widget_get_native (widget);
  GdkSurface *surface = gtk_native_get_surface (native);
  Display *display = gdk_x11_display_get_xdisplay (gdk_surface_get_display (surface));
  Window window = gdk_x11_surface_get_xid (surface), child = 0;
  int scale = gdk_surface_get_scale_factor (surface), root_x = 0, root_y = 0;
  graphene_rect_t bounds = GRAPHENE_RECT_INIT (0, 0, 0, 0);
  double shift_x = 0, shift_y = 0;

  /* One round trip per window rather than per widget: a parent is described before its children. */
  if (GTK_WIDGET (native) == widget) {
    XTranslateCoordinates (display, window, DefaultRootWindow (display), 0, 0, &root_x, &root_y,
                           &child);
    g_object_set_data (G_OBJECT (native), "probe-x", GINT_TO_POINTER (root_x));
    g_object_set_data (G_OBJECT (native), "probe-y", GINT_TO_POINTER (root_y));
    json_object_set_int_member (object, "xid", (gint64) window);
  }
  root_x = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (native), "probe-x"));
  root_y = GPOINTER_TO_INT (g_object_get_data (G_OBJECT (native), "probe-y"));
  gtk_native_get_surface_transform (native, &shift_x, &shift_y);
  if (!gtk_widget_compute_bounds (widget, GTK_WIDGET (native), &bounds))
    bounds = GRAPHENE_RECT_INIT (0, 0, 0, 0);

  json_object_set_int_member (object, "x", root_x + (int) ((bounds.origin.x + shift_x) * scale));
  json_object_set_int_member (object, "y", root_y + (int) ((bounds.origin.y + shift_y) * scale));
  json_object_set_int_member (object, "width", (gint64) bounds.size.width * scale);
  json_object_set_int_member (object, "height", (gint64) bounds.size.height * scale);
}

static JsonArray *
new_strings (char **strings)
{
  JsonArray *array = json_array_new ();

  for (; strings != NULL && *strings != NULL; strings++)
    json_array_add_string_element (array, *strings);
  return array;
}

static JsonObject *
describe (GtkWidget *widget)
{
  JsonObject *object = json_object_new ();
  JsonArray *children = json_array_new ();
  GtkAccessible *accessible = GTK_ACCESSIBLE (widget);
  g_autofree char *text = dup_text (widget);
  g_autofree char *tooltip = NULL;
  g_auto (GStrv) classes = gtk_widget_get_css_classes (widget);
  const char *name = gtk_widget_get_name (widget);

  if (g_str_equal (name, G_OBJECT_TYPE_NAME (widget)))
    name = gtk_buildable_get_buildable_id (GTK_BUILDABLE (widget));
  g_object_get (widget, "tooltip-text", &tooltip, NULL);

  json_object_set_int_member (object, "id", get_id (widget));
  json_object_set_string_member (object, "type", G_OBJECT_TYPE_NAME (widget));
  json_object_set_string_member (object, "name", name);
  json_object_set_string_member (object, "text", text);
  json_object_set_string_member (object, "tooltip", tooltip);
  json_object_set_array_member (object, "classes", new_strings (classes));
  json_object_set_boolean_member (object, "sensitive", gtk_widget_is_sensitive (widget));
  json_object_set_boolean_member (
      object, "drop_active",
      (gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_DROP_ACTIVE) != 0);
  json_object_set_boolean_member (object, "focused", gtk_widget_is_focus (widget));
  json_object_set_boolean_member (
      object, "labelled",
      gtk_test_accessible_has_property (accessible, GTK_ACCESSIBLE_PROPERTY_LABEL) ||
          gtk_test_accessible_has_relation (accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY));
  json_object_set_boolean_member (
      object, "clipped",
      GTK_IS_LABEL (widget) &&
          pango_layout_is_ellipsized (gtk_label_get_layout (GTK_LABEL (widget))));
  describe_place (widget, object);

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (gtk_widget_get_mapped (child))
      json_array_add_object_element (children, describe (child));
  json_object_set_array_member (object, "children", children);
  return object;
}

static JsonNode *
describe_windows (void)
{
  g_autoptr (JsonArray) array = json_array_new ();
  GListModel *windows = gtk_window_get_toplevels ();

  for (guint i = 0; i < g_list_model_get_n_items (windows); i++) {
    g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i);

    if (gtk_widget_get_mapped (window) &&
        gdk_surface_get_mapped (gtk_native_get_surface (GTK_NATIVE (window))))
      json_array_add_object_element (array, describe (window));
  }
  return json_node_init_array (json_node_alloc (), array);
}

static void
add_frame (GtkWidget *widget)
{
  json_array_add_object_element (g_object_get_data (G_OBJECT (widget), "probe-film"),
                                 describe (widget));
}

static JsonNode *
change_film (GtkWidget *widget)
{
  g_autoptr (JsonArray) frames = g_object_steal_data (G_OBJECT (widget), "probe-film");

  g_object_set_data_full (G_OBJECT (widget), "probe-film", json_array_new (),
                          (GDestroyNotify) json_array_unref);
  if (frames == NULL) {
    frames = json_array_new ();
    g_signal_connect_object (gtk_widget_get_frame_clock (widget), "after-paint",
                             G_CALLBACK (add_frame), widget, G_CONNECT_SWAPPED);
  }
  return json_node_init_array (json_node_alloc (), frames);
}

static JsonObject *
describe_progress (GtkWidget *window, Window focus)
{
  JsonObject *object = json_object_new ();
  GdkSurface *surface = gtk_native_get_surface (GTK_NATIVE (window));
  GdkFrameClock *clock = gdk_surface_get_frame_clock (surface);
  Window xid = gdk_x11_surface_get_xid (surface);

  json_object_set_int_member (object, "xid", (gint64) xid);
  json_object_set_int_member (object, "frames", gdk_frame_clock_get_frame_counter (clock));
  json_object_set_boolean_member (object, "has_keyboard", xid == focus);
  gdk_frame_clock_request_phase (clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  return object;
}

static JsonNode *
synchronize (void)
{
  g_autoptr (JsonArray) array = json_array_new ();
  GListModel *windows = gtk_window_get_toplevels ();
  Window focus = None;
  int revert_to = 0;

  /* Its reply comes behind every earlier event. */
  XGetInputFocus (gdk_x11_display_get_xdisplay (gdk_display_get_default ()), &focus, &revert_to);
  for (guint i = 0; i < g_list_model_get_n_items (windows); i++) {
    g_autoptr (GtkWidget) window = g_list_model_get_item (windows, i);

    if (gtk_widget_get_visible (window) && gtk_widget_get_realized (window))
      json_array_add_object_element (array, describe_progress (window, focus));
  }
  return json_node_init_array (json_node_alloc (), array);
}

static gboolean
squeeze_in_frame (gpointer surface)
{
  GdkFrameClock *clock = gdk_surface_get_frame_clock (surface);
  GdkDevice *pointer =
      gdk_seat_get_pointer (gdk_display_get_default_seat (gdk_surface_get_display (surface)));
  GdkModifierType state = GDK_BUTTON1_MASK;

  while (state & GDK_BUTTON1_MASK)
    gdk_surface_get_device_position (surface, pointer, NULL, NULL, &state);
  gtk_widget_queue_resize (GTK_WIDGET (gtk_native_get_for_surface (surface)));
  g_signal_emit_by_name (clock, "layout");
  g_signal_emit_by_name (clock, "flush-events");
  g_signal_emit_by_name (clock, "resume-events");
  return G_SOURCE_REMOVE;
}

static gboolean
trip_press (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer unused)
{
  if (gdk_event_get_event_type (g_value_peek_pointer (&values[1])) != GDK_BUTTON_PRESS)
    return TRUE;
  g_idle_add_full (G_PRIORITY_HIGH, squeeze_in_frame, g_value_dup_object (values), g_object_unref);
  return FALSE;
}

static JsonNode *
encode_value (const GValue *value)
{
  JsonNode *node = json_node_new (JSON_NODE_NULL);
  g_auto (GValue) number = G_VALUE_INIT;

  if (G_VALUE_HOLDS_BOOLEAN (value))
    return json_node_init_boolean (node, g_value_get_boolean (value));
  if (G_VALUE_HOLDS_STRING (value) && g_value_get_string (value) != NULL)
    return json_node_init_string (node, g_value_get_string (value));
  if (G_VALUE_HOLDS_OBJECT (value) && g_value_get_object (value) != NULL)
    return json_node_init_string (node, G_OBJECT_TYPE_NAME (g_value_get_object (value)));
  if (G_VALUE_HOLDS (value, G_TYPE_STRV)) {
    g_autoptr (JsonArray) array = new_strings (g_value_get_boxed (value));
    return json_node_init_array (node, array);
  }
  if (G_VALUE_HOLDS_VARIANT (value) && g_value_get_variant (value) != NULL) {
    json_node_unref (node);
    return json_gvariant_serialize (g_value_get_variant (value));
  }

  gboolean is_real = G_VALUE_HOLDS_DOUBLE (value) || G_VALUE_HOLDS_FLOAT (value);
  g_value_init (&number, is_real ? G_TYPE_DOUBLE : G_TYPE_INT64);
  if (!g_value_transform (value, &number))
    return node;
  return is_real ? json_node_init_double (node, g_value_get_double (&number))
                 : json_node_init_int (node, g_value_get_int64 (&number));
}

/* Null if an object on the way is missing, and {"error": …} if it has no such property. */
static JsonNode *
read_property (GObject *object, char **path)
{
  g_auto (GValue) value = G_VALUE_INIT;

  if (object == NULL)
    return json_node_new (JSON_NODE_NULL);
  /* A file chooser's rows are not widgets. */
  if (GTK_IS_TREE_MODEL (object) && g_str_equal (path[0], "n-rows"))
    return json_node_init_int (json_node_alloc (),
                               gtk_tree_model_iter_n_children (GTK_TREE_MODEL (object), NULL));
  if (G_IS_LIST_MODEL (object) && g_str_equal (path[0], "n-rows"))
    return json_node_init_int (json_node_alloc (),
                               g_list_model_get_n_items (G_LIST_MODEL (object)));
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (object), path[0]) == NULL)
    return json_from_string ("{\"error\": \"no such property\"}", NULL);
  g_object_get_property (object, path[0], &value);
  if (path[1] == NULL)
    return encode_value (&value);
  return read_property (G_VALUE_HOLDS_OBJECT (&value) ? g_value_get_object (&value) : NULL,
                        path + 1);
}

static gpointer
find_widget (const char *id)
{
  return g_hash_table_lookup (widget_of_id, GUINT_TO_POINTER (g_ascii_strtoull (id, NULL, 10)));
}

static JsonNode *
answer (const char *request)
{
  g_auto (GStrv) words = g_strsplit (request, " ", 3);

  if (g_str_has_prefix (request, "pace ")) {
    g_object_set (gtk_settings_get_default (), "gtk-double-click-time",
                  (int) g_ascii_strtoll (words[1], NULL, 10), NULL);
    return json_node_new (JSON_NODE_NULL);
  }
  if (g_str_equal (request, "trip")) {
    g_signal_add_emission_hook (g_signal_lookup ("event", GDK_TYPE_SURFACE), 0, trip_press, NULL,
                                NULL);
    return json_node_new (JSON_NODE_NULL);
  }
  if (g_str_has_prefix (request, "film "))
    return change_film (find_widget (words[1]));
  if (g_str_equal (request, "sync"))
    return synchronize ();
  if (g_strv_length (words) < 3)
    return describe_windows ();

  g_auto (GStrv) path = g_strsplit (words[2], ".", -1);
  return read_property (find_widget (words[1]), path);
}

static void
on_request (GObject *input, GAsyncResult *result, gpointer unused)
{
  g_autofree char *request =
      g_data_input_stream_read_line_finish (G_DATA_INPUT_STREAM (input), result, NULL, NULL);

  if (request == NULL)
    return;

  g_autoptr (JsonNode) node = answer (request);
  g_autofree char *json = json_to_string (node, FALSE);
  g_output_stream_printf (g_io_stream_get_output_stream (G_IO_STREAM (connection)), NULL, NULL,
                          NULL, "%s\n", json);
  /* After input, but not after painting, which an animation on a busy machine never ends. */
  g_data_input_stream_read_line_async (G_DATA_INPUT_STREAM (input), GDK_PRIORITY_REDRAW, NULL,
                                       on_request, NULL);
}

static gboolean
start_listening (gpointer fd)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (GPOINTER_TO_INT (fd), NULL);
  static GDataInputStream *input;

  /* A window with a blinking cursor never comes to rest. */
  g_object_set (gtk_settings_get_default (), "gtk-cursor-blink", FALSE, NULL);
  widget_of_id = g_hash_table_new (NULL, NULL);
  connection = g_socket_connection_factory_create_connection (socket);
  input = g_data_input_stream_new (g_io_stream_get_input_stream (G_IO_STREAM (connection)));
  g_data_input_stream_read_line_async (input, GDK_PRIORITY_REDRAW, NULL, on_request, NULL);
  return G_SOURCE_REMOVE;
}

G_MODULE_EXPORT void
g_io_module_load (GIOModule *module)
{
  const char *fd = g_getenv ("WARPLINE_PROBE_FD");

  /* Programs that the window starts inherit the variables. */
  if (fd == NULL || !g_str_has_suffix (program_invocation_short_name, "warpline-gui"))
    return;
  g_type_module_use (G_TYPE_MODULE (module)); /* or GIO would unload it again */
  g_idle_add (start_listening, GINT_TO_POINTER (g_ascii_strtoll (fd, NULL, 10)));
}

G_MODULE_EXPORT void
g_io_module_unload (GIOModule *module)
{
}
