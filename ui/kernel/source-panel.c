#include "ui/kernel/source-panel.h"

#include <glib/gi18n.h>
#include <gtksourceview/gtksource.h>

#include "base/compare.h"
#include "base/text.h"
#include "base/units.h"
#include "render/kernel-chart.h"
#include "ui/colors.h"
#include "ui/dialogs.h"
#include "ui/kernel/code-pane.h"
#include "ui/kernel/picker.h"

#define N_STALLS_NAMED 3
#define MIN_STALL_SHARE 0.05

struct _WplSourcePanel {
  GtkBox parent_instance;
  WplPicker *file_picker;
  GtkLabel *rank_label;
  GtkWidget *hotter;
  GtkWidget *cooler;
  GtkWidget *notice;
  GtkLabel *notice_label;
  GtkWidget *locate;
  WplCodePane *source;
  WplCodePane *sass;
  GtkLabel *detail;
  GtkLabel *explanation;

  WplKernelProfile *profile;
  const WplKernelCode *code; /* the profile's once it is shown, which is put off until it is seen */
  const WplCodeFile *file;
  GPtrArray *ranking; /* of the WplCodeSpot that have heat, hottest first */
  guint rank;
};

static guint located_signal;

G_DEFINE_FINAL_TYPE (WplSourcePanel, wpl_source_panel, GTK_TYPE_BOX)

static void
update_notice (WplSourcePanel *self)
{
  gboolean lacks_text = self->file != NULL && self->file->text == NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->file == NULL)
    g_string_append (text,
                     _ ("The kernel was compiled without -lineinfo, so it has no source lines. "
                        "If it is yours, add that flag."));
  else if (lacks_text)
    g_string_append_printf (text, _ ("The trace lacks the text of %s."), self->file->path);
  if (!self->code->has_sass && self->code->sass_problem != NULL)
    g_string_append_printf (text, "%s%s", text->len > 0 ? " " : "", self->code->sass_problem);

  g_autofree char *safe = wpl_text_make_safe (text->str);
  gtk_label_set_text (self->notice_label, safe);
  gtk_widget_set_visible (self->notice, text->len > 0);
  gtk_widget_set_visible (self->locate, lacks_text);
}

static void
show_file (WplSourcePanel *self, const WplCodeFile *file)
{
  if (file == NULL || file == self->file)
    return;
  self->file = file;
  wpl_picker_set_label (self->file_picker, file->name);
  wpl_code_pane_show_file (self->source, self->code, file);
  update_notice (self);
}

static void
append_stalls (GString *markup, const WplCodeSpot *spot)
{
  double rest[WPL_N_STALLS];

  memcpy (rest, spot->stalls, sizeof rest);
  for (int i = 0; i < N_STALLS_NAMED; i++) {
    WplStall largest = 0;

    for (WplStall stall = 0; stall < WPL_N_STALLS; stall++)
      largest = rest[stall] > rest[largest] ? stall : largest;
    if (!(rest[largest] / spot->costs[WPL_COST_SAMPLES] >= MIN_STALL_SHARE))
      return;

    const WplStallInfo *info = wpl_stall_get_info (largest);
    g_autofree char *share = wpl_format_percent (rest[largest] / spot->costs[WPL_COST_SAMPLES]);
    g_autofree char *part = g_markup_printf_escaped (
        "    <span color='#%06x'>■</span> %s %s",
        wpl_stall_group_get_color (info->group, wpl_theme_get_current ()) & 0xffffff,
        _ (info->label), share);

    g_string_append (markup, part);
    rest[largest] = 0;
  }
}

static void
describe (WplSourcePanel *self, const WplCodeSpot *spot)
{
  WplStall worst = wpl_stalls_find_worst (spot->stalls);
  g_autofree char *place = wpl_kernel_code_dup_place (
      self->code, spot->function != 0 ? &(WplCodeSpot){.pc_offset = spot->pc_offset} : spot);
  g_autofree char *safe = wpl_text_make_safe (place);
  g_autofree char *heat = wpl_format_percent (spot->heat);
  g_autofree char *share = g_strdup_printf (self->code->total.costs[WPL_COST_SAMPLES] > 0
                                                ? _ ("%s of the samples")
                                                : _ ("%s of the executed instructions"),
                                            heat);
  g_autofree char *head = g_markup_printf_escaped ("<b>%s</b>  %s", safe, share);
  g_autoptr (GString) markup = g_string_new (head);
  g_autofree char *remarks = wpl_code_spot_dup_remarks (spot);
  /* The end may be cut off, so what is particular to this line comes first. */
  g_autofree char *explanation =
      g_strjoin (" ", remarks != NULL ? remarks : "",
                 worst != WPL_N_STALLS ? _ (wpl_stall_get_info (worst)->meaning) : "", NULL);

  append_stalls (markup, spot);
  gtk_label_set_markup (self->detail, markup->str);
  gtk_label_set_text (self->explanation, g_strstrip (explanation));
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->explanation), explanation);
}

static void
update_rank (WplSourcePanel *self, const WplCodeSpot *spot)
{
  gboolean is_ranked = g_ptr_array_find (self->ranking, spot, &self->rank);
  g_autofree char *text =
      g_strdup_printf (_ ("Hot spot %u of %u"), self->rank + 1, self->ranking->len);

  gtk_label_set_text (self->rank_label, is_ranked ? text : "");
  gtk_widget_set_sensitive (self->hotter, self->rank > 0);
  gtk_widget_set_sensitive (self->cooler, self->rank + 1 < self->ranking->len);
}

/* `origin` is the pane in which the user chose it, or NULL. */
static void
choose (WplSourcePanel *self, const WplCodeSpot *spot, WplCodePane *origin)
{
  show_file (self, wpl_kernel_code_find_file (self->code, spot->file));
  wpl_code_pane_mark (self->source, spot, origin != self->source);
  wpl_code_pane_mark (self->sass, spot, origin != self->sass);
  describe (self, spot);
  update_rank (self, spot);
}

static void
go_to_rank (WplSourcePanel *self, guint rank)
{
  if (rank < self->ranking->len)
    choose (self, self->ranking->pdata[rank], NULL);
}

static void
go_to_hottest (WplSourcePanel *self)
{
  go_to_rank (self, 0);
}

static void
go_hotter (WplSourcePanel *self)
{
  go_to_rank (self, self->rank - 1);
}

static void
go_cooler (WplSourcePanel *self)
{
  go_to_rank (self, self->rank + 1);
}

static int
compare_heat (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE ((*(const WplCodeSpot *const *) b)->heat,
                      (*(const WplCodeSpot *const *) a)->heat);
}

static void
load (WplSourcePanel *self)
{
  if (self->profile == NULL || self->code != NULL)
    return;

  const WplKernelCode *code = self->code = self->profile->code;
  const GArray *spots = wpl_kernel_code_get_spots (code);

  for (guint i = 0; i < spots->len; i++)
    if (g_array_index (spots, WplCodeSpot, i).heat > 0)
      g_ptr_array_add (self->ranking, &g_array_index (spots, WplCodeSpot, i));
  g_ptr_array_sort (self->ranking, compare_heat);

  gtk_widget_set_visible (GTK_WIDGET (self->file_picker), code->files->len > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->source), code->files->len > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->sass), code->has_sass || code->files->len == 0);
  gtk_label_set_text (self->detail, "");
  gtk_label_set_text (self->explanation, "");
  wpl_code_pane_show_sass (self->sass, code);
  show_file (self, code->files->len > 0 ? &g_array_index (code->files, WplCodeFile, 0) : NULL);
  update_notice (self);
  go_to_hottest (self);
}

void
wpl_source_panel_set_profile (WplSourcePanel *self, WplKernelProfile *profile)
{
  g_autoptr (WplKernelProfile) previous = self->profile;

  wpl_code_pane_clear (self->source);
  wpl_code_pane_clear (self->sass);
  g_ptr_array_set_size (self->ranking, 0);
  self->profile = wpl_kernel_profile_ref (profile);
  self->code = NULL;
  self->file = NULL;
  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    load (self);
}

void
wpl_source_panel_show_spot (WplSourcePanel *self, const WplCodeSpot *spot)
{
  load (self);
  choose (self, spot, NULL);
}

static void
list_files (WplSourcePanel *self)
{
  for (guint i = 0; i < self->code->files->len; i++) {
    const WplCodeFile *file = &g_array_index (self->code->files, WplCodeFile, i);
    g_autofree char *heat = wpl_format_percent (file->heat);
    g_autofree char *detail = g_strjoin (" · ", heat, file->path, NULL);

    wpl_picker_add (self->file_picker, file->name, detail, 0, file->id);
  }
}

static void
on_file_picked (WplSourcePanel *self, guint kind, guint file)
{
  for (guint i = 0; i < self->code->lines->len; i++) {
    if (g_array_index (self->code->lines, WplCodeSpot, i).file == file) {
      choose (self, &g_array_index (self->code->lines, WplCodeSpot, i), NULL);
      return;
    }
  }
}

static void
on_located (gpointer self, const char *path)
{
  g_signal_emit (self, located_signal, 0, path);
}

static void
locate_source (WplSourcePanel *self)
{
  g_autofree char *name = wpl_text_make_safe (self->file->name);
  g_autofree char *title = g_strdup_printf (_ ("Locate %s"), name);

  wpl_chooser_show (wpl_chooser_new (GTK_WIDGET (self), title, GTK_FILE_CHOOSER_ACTION_OPEN,
                                     _ ("_Open"), on_located),
                    NULL);
}

static void
wpl_source_panel_finalize (GObject *object)
{
  WplSourcePanel *self = WPL_SOURCE_PANEL (object);

  g_clear_pointer (&self->profile, wpl_kernel_profile_unref);
  g_ptr_array_unref (self->ranking);
  G_OBJECT_CLASS (wpl_source_panel_parent_class)->finalize (object);
}

static void
wpl_source_panel_class_init (WplSourcePanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = wpl_source_panel_finalize;
  located_signal = g_signal_new ("source-located", WPL_TYPE_SOURCE_PANEL, G_SIGNAL_RUN_LAST, 0,
                                 NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  g_type_ensure (WPL_TYPE_CODE_PANE);
  g_type_ensure (WPL_TYPE_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               WPL_RESOURCES "/kernel/source-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, file_picker);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, rank_label);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, hotter);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, cooler);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, notice);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, notice_label);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, locate);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, source);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, sass);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, detail);
  gtk_widget_class_bind_template_child (widget_class, WplSourcePanel, explanation);
  gtk_widget_class_bind_template_callback (widget_class, choose);
  gtk_widget_class_bind_template_callback (widget_class, go_cooler);
  gtk_widget_class_bind_template_callback (widget_class, go_hotter);
  gtk_widget_class_bind_template_callback (widget_class, go_to_hottest);
  gtk_widget_class_bind_template_callback (widget_class, list_files);
  gtk_widget_class_bind_template_callback (widget_class, load);
  gtk_widget_class_bind_template_callback (widget_class, locate_source);
  gtk_widget_class_bind_template_callback (widget_class, on_file_picked);
}

static void
wpl_source_panel_init (WplSourcePanel *self)
{
  self->ranking = g_ptr_array_new ();
  gtk_widget_init_template (GTK_WIDGET (self));
}

WplSourcePanel *
wpl_source_panel_new (void)
{
  /* It must precede any other use of the library, and may be repeated. Most runs need neither. */
  gtk_source_init ();
  return g_object_new (WPL_TYPE_SOURCE_PANEL, NULL);
}
